// Crossed wires, under the names and semantics that people really write.
import { describe, expect, test } from 'vitest';
import { check, legalize, reflect } from '../../src/index.js';
import { glslPair, repaired, verdict, wgslPair } from '../support/pipelines.js';

const CROSSED = ['crossed-names?@1', 'crossed-names?@0'];

describe('affixes', () => {
  test.each([
    ['outNormal outTint', 'inNormal inTint'],
    ['out_normal out_tint', 'in_normal in_tint'],
    ['OUT_WORLD_POS OUT_UV', 'inWorldPos inUV'],
    ['normalOut tintOut', 'normalIn tintIn'],
    ['outnormal outtint', 'innormal intint'],
    ['oNormal oTint', 'iNormal iTint'],
    ['v_normal v_tint', 'f_normal f_tint'],
    ['vsNormal vsTint', 'fragNormal fragTint'],
    ['Normal_VS_out Tint_VS_out', 'Normal_FS_in Tint_FS_in'],
    ['outUV0 outUV1', 'inUV0 inUV1'],
    ['outIndex outInner', 'index inner'],
    ['outVertexColor outColor', 'inVertexColor inColor'],
  ])('%s feed %s', async (written, read) => {
    const [[a, b], [c, d]] = [written.split(' '), read.split(' ')];
    const pair = (first, second) =>
      glslPair(`@0 out vec3 ${a}; @1 out vec3 ${b};`, `@${first} in vec3 ${c}; @${second} in vec3 ${d};`);
    expect(await verdict(pair(0, 1), 'vulkan')).toEqual([]);
    expect(await verdict(pair(1, 0), 'vulkan')).toEqual(CROSSED);
    expect(await repaired(pair(1, 0), 'vulkan', { relocate: true })).toEqual([
      `0: ${a} vec3<f32> > ${c} vec3<f32>`,
      `1: ${b} vec3<f32> > ${d} vec3<f32>`,
    ]);
  });

  test('a name that is alike counts for nothing if its output could not feed the input', async () => {
    const pair = glslPair('@0 out float outPos; @1 out vec3 outWorld;', '@1 in vec3 inPos;');
    expect(await verdict(pair, 'vulkan')).toEqual([]);
  });

  test('the same name comes before one that is alike', async () => {
    const pair = glslPair('@0 out vec3 outColor; @1 out vec3 color;', '@1 in vec3 color;');
    expect(await verdict(pair, 'vulkan')).toEqual([]);
  });

  test('where the order agrees with the names that are alike, it still settles the rest', async () => {
    const pair = wgslPair('outTint: f32, outUV: vec2f', 'inTint: f32, inCoord: vec2f');
    for (const relocate of [false, true]) {
      expect(await repaired(pair, 'webgpu', { relocate })).toEqual([
        '0: outTint f32 > inTint f32',
        '1: outUV vec2<f32> > inCoord vec2<f32>',
      ]);
    }
  });
});

describe("HLSL's semantics", () => {
  const hlsl = (written, read, head = '') => [
    {
      file: 'a.hlsl',
      content: `${head}
        struct Sent { float4 p : SV_Position; ${written} };
        struct Got { float4 p : SV_Position; ${read} };
        Sent vs() { return (Sent)0; }
        float4 ps(Got g) : SV_Target { return g.a + g.b; }`,
    },
  ];
  const codes = async (shaders) => (await verdict(shaders, 'vulkan')).map((each) => each.split('@')[0]);
  const TWO = ['crossed-names?', 'crossed-names?'];

  test.each([
    ['float x : WARM; float y : WET;', 'float a : WARM; float b : WET;', []],
    ['float x : WARM; float y : WET;', 'float b : WET; float a : WARM;', TWO],
    ['float x : Color; float y : COLOR1;', 'float b : color1; float a : COLOR0;', TWO],
    ['float a : WARM; float b : WET;', 'float b : WARM; float a : WET;', []],
    ['float a : WARM; float b : WET;', 'float a : WET; float b : WARM;', TWO],
    ['float x[2] : TEXCOORD3;', 'float a : TEXCOORD3; float b : TEXCOORD4;', []],
    ['float x[2] : TEXCOORD3;', 'float a : TEXCOORD4; float b : TEXCOORD3;', TWO],
  ])('%s read as %s', async (written, read, expected) => {
    expect((await codes(hlsl(written, read))).filter((code) => code.startsWith('crossed'))).toEqual(expected);
  });

  test('are named in the message, and are what --relocate goes by', async () => {
    const shaders = hlsl('float x : WARM; float y : WET;', 'float b : WET; float a : WARM;');
    const { diagnostics } = await check(shaders, { target: 'vulkan' });
    expect(diagnostics[0].message).toBe(
      '`g.b` (WET) is fed by `@entryPointOutput.x` (WARM), not by `@entryPointOutput.y` (WET)',
    );
    const { files } = await legalize(shaders, { target: 'vulkan', relocate: true });
    const { boundaries } = await reflect(files.map(({ name, content }) => ({ file: name, content })));
    expect(boundaries[0].rows.map(({ output, input }) => `${output.path.at(-1)}${input.path.at(-1)}`)).toEqual([
      'xa',
      'yb',
    ]);
  });

  test('are found on parameters', async () => {
    const content = `float4 vs(out float x : WARM, out float y : WET) : SV_Position { x = y = 0; return 0; }
      float4 ps(float b : WET, float a : WARM) : SV_Target { return a + b; }`;
    expect(await codes([{ file: 'a.hlsl', content }])).toEqual(TWO);
  });
});
