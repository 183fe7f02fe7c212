// Every built-in of WGSL, in every stage and direction and with wrong types, beside Dawn's verdict.
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { WEBGPU_BUILT_INS } from '../../src/targets/webgpu-built-ins.js';
import { useDawn } from '../dialects/wgsl/dawn.js';
import { glsl, verdict } from '../support/pipelines.js';

const dawn = useDawn();

const ENABLE = 'enable clip_distances, primitive_index, subgroups;';
const TYPES = ['bool', 'f32', 'i32', 'u32', 'vec3<u32>', 'vec3<i32>', 'vec4<f32>', 'array<f32, 1>', 'array<f32, 9>'];
const SIDES = ['vertex', 'fragment', 'compute'].flatMap((stage) => ['inputs', 'outputs'].map((each) => [stage, each]));

/** Dawn compiles a module whole, so the dispatch of `cs` judges the other entry point too. */
function moduleOf(name, type, [stage, direction], enable = ENABLE) {
  const member = `@builtin(${name}) it: ${type}`;
  const position = stage === 'vertex' && !(direction === 'outputs' && name === 'position');
  const outputs = [position && '@builtin(position) p: vec4f', direction === 'outputs' && member].filter(Boolean);
  return `${enable}
    ${outputs.length > 0 ? `struct Out { ${outputs.join(', ')} }` : ''}
    @${stage} ${stage === 'compute' ? '@workgroup_size(1)' : ''} fn subject(${direction === 'inputs' ? member : ''})
    ${outputs.length > 0 ? '-> Out { return Out(); }' : '{}'}
    @compute @workgroup_size(1) fn cs() {}`;
}

async function disagreements(modules) {
  const found = [];
  for (const content of modules) {
    const { ok } = await check([{ file: 'a.wgsl', content, entryPoint: 'subject' }], { target: 'webgpu' });
    const { rejection } = await dawn.dispatch(content, 1);
    if (ok !== (rejection === undefined)) found.push(`${content}\n${rejection ?? 'Dawn accepts it'}`);
  }
  return found;
}

const rows = [...WEBGPU_BUILT_INS];
const homeOf = (row) => SIDES.find(([stage, direction]) => row[direction]?.includes(stage));

test('each built-in in each stage and direction', async () => {
  const unknown = ['point_size', 'view_index', 'barycentric_coord'].map((name) => [name, { types: ['u32'] }]);
  const modules = [...rows, ...unknown].flatMap(([name, row]) =>
    SIDES.map((side) => moduleOf(name, row.types[0], side)),
  );
  expect(await disagreements(modules)).toEqual([]);
});

test('each built-in with each type, and with no extension', async () => {
  const modules = rows.flatMap(([name, row]) => [
    ...TYPES.map((type) => moduleOf(name, type, homeOf(row))),
    moduleOf(name, row.types[0], homeOf(row), ''),
  ]);
  expect(await disagreements(modules)).toEqual([]);
});

test("SPIR-V's built-ins need a counterpart, and count as that does", async () => {
  const fragment = (value) => glsl('frag', '@0 out vec4 color;', `color = vec4(${value});`);
  expect(await verdict([fragment('gl_PointCoord, 0, 0')], 'webgpu')).toEqual(['invalid-built-in?']);
  expect(await verdict([fragment('gl_FragCoord')], 'webgpu')).toEqual([]);
  const clipped = (location) => glsl('vert', `@${location} out vec4 a;`, 'gl_ClipDistance[0] = 1; gl_PointSize = 1;');
  expect(await verdict([clipped(15)], 'webgpu')).toEqual(['limit-exceeded@15']);
  expect(await verdict([clipped(14)], 'webgpu')).toEqual([]);
});
