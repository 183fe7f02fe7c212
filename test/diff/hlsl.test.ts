// Compilers of HLSL choose their own locations, but only where the source leaves them open.
import { expect, test } from 'vitest';
import { sourceTextOf } from '../../src/compilers/includes.js';
import { useExaminer } from './support.js';

const examine = useExaminer();

/** glslang, on a changed source. */
const editing = (...edits) => ({
  compiler: {
    name: 'editing',
    version: async () => '1',
    translationFor: () => ({
      ...{ from: 'hlsl', to: 'spirv', numbering: 'kept' },
      async run(unit, compilers) {
        const content = edits.reduce((text, [from, to]) => text.replace(from, to), sourceTextOf(unit));
        return (await compilers.compile({ ...unit, content }))[0].code;
      },
    }),
  },
});

const [A, B] = ['float2 a : TEXCOORD0;', 'float2 b : TEXCOORD1;'];
const varyings = (members) => `struct V { float4 p : SV_Position; ${members} };\n`;
const VERTEX = `V vs(float4 p : POSITION) { V o; o.p = float4(2 * p.xy - 1, 0.5, 1); o.a = p.zw; o.b = p.wx; return o; }\n`;
const FRAGMENT = 'float4 ps(V i) : SV_Target0 { return float4(i.a, i.b); }\n';
const SWAP = [A + B, B + A];

test('two varyings of one type may change places', async () => {
  expect(await examine('a.hlsl', varyings(A + B) + FRAGMENT, editing(SWAP))).toMatchObject({ misfit: true });
  // As Slang names them in WGSL, where it has no semantics.
  const renaming = editing(SWAP, [/\b([ab])\b/g, '$1_0']);
  expect(await examine('a.hlsl', varyings(A + B) + FRAGMENT, renaming)).toMatchObject({ misfit: true });
});

test('a whole pipeline is then compared', async () => {
  const source = varyings(A + B) + VERTEX + FRAGMENT;
  expect(await examine('a.hlsl', source, editing(SWAP))).toMatchObject({ verdict: 'same', causes: [] });
  expect(await examine('a.hlsl', source, editing(SWAP, ['p.wx', 'p.wy']))).toMatchObject({ verdict: 'different' });
});

test('a location that the source states must be kept', async () => {
  const source = varyings(`[[vk::location(0)]] ${A} [[vk::location(3)]] nointerpolation ${B}`) + FRAGMENT;
  expect(await examine('a.hlsl', source, editing(['(3)', '(1)']))).toMatchObject({ verdict: 'different' });
});

test('so must that of a target', async () => {
  const result = await examine('a.hlsl', varyings(A + B) + FRAGMENT, editing(['SV_Target0', 'SV_Target1']));
  expect(result).toMatchObject({ verdict: 'different' });
});
