import { expect, test } from 'vitest';
import { probe } from '../../src/index.js';
import { msl, mslPair, verdict } from '../support/pipelines.js';

const kernel = (members, parameter, body = '') =>
  `struct R { ${members} };\nkernel void main0(device R* ${parameter}) { ${body} }`;
const evaluation = (parameter, declarations = '') =>
  `${declarations}\n[[patch(triangle, 3)]] vertex float4 main0(${parameter}) { return 0; }`;
const [WIDE, NARROW] = ['float4 a; float b;', 'float2 a; float b;'];
const DRIFT = ['record-drift', 'record-drift'];

test.each([
  ['spvOut [[buffer(25)]]', 'spvIn [[buffer(30)]]', DRIFT],
  ['spvOut [[buffer(22)]]', 'spvIn [[buffer(28)]]', DRIFT],
  ['points [[buffer(28)]]', 'points [[buffer(22)]]', DRIFT],
  ['spvOut [[buffer(28)]]', 'points [[buffer(22)]]', DRIFT],
  ['points [[buffer(5)]]', 'spvIn [[buffer(30)]]', ['undecidable?']],
  ['spvOut [[buffer(25)]]', 'points [[buffer(22)]]', []],
  ['points [[buffer(5)]]', 'points [[buffer(22)]]', []],
])('a kernel that writes %s, and one that reads %s', async (written, read, expected) => {
  expect(await verdict(msl(kernel(WIDE, written), kernel(NARROW, read)), 'metal')).toEqual(expected);
});

test.each([20, 22, 26, 27, 28])('a lone kernel at buffer %i is no stage', async (index) => {
  const shaders = [...mslPair('float age;', 'float heat;'), ...msl(kernel(WIDE, `sparks [[buffer(${index})]]`))];
  expect(await verdict(shaders, 'metal')).toEqual(['missing-output']);
});

test.each([
  ['const device R* points [[buffer(3)]]', `struct R { ${NARROW} };`],
  ['patch_control_point<R> points [[stage_in]]', 'struct R { float2 a [[attribute(0)]]; };'],
])('records that are read as %s cannot be paired, and it says so', async (parameter, declarations) => {
  const shaders = msl(kernel(WIDE, 'spvOut [[buffer(25)]]'), evaluation(parameter, declarations));
  expect(await verdict(shaders, 'metal')).toEqual(['undecidable?']);
});

test('a member with no name is a filler only if no code mentions it', async () => {
  const pair = (body) =>
    msl(kernel('float m_7;', 'spvOut [[buffer(25)]]'), kernel('uint m_9;', 'spvIn [[buffer(30)]]', body));
  expect(await verdict(pair(''), 'metal')).toEqual([]);
  expect(await verdict(pair('use(spvIn[0].m_9);'), 'metal')).toEqual(['type-mismatch']);
});

test("records are probed even at the indices of the probe's own buffers", async () => {
  const sources = [kernel(WIDE, 'spvOut [[buffer(0)]]'), kernel(NARROW, 'spvIn [[buffer(1)]]')];
  const { wires } = await probe(msl(...sources.map((text) => `#include <metal_stdlib>\n${text}`)), {
    backends: ['metal'],
  });
  expect(wires.find(({ input }) => input === 'b')).toMatchObject({
    from: 'a.z',
    bytesRead: [8, 11],
    bytesWritten: [16, 19],
  });
});
