import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadAmber } from '../../src/amber/load.js';
import { lower } from '../../src/amber/lower.js';
import { parseAmber } from '../../src/amber/parse.js';
import { Unsupported } from '../../src/base/errors.js';
import { SceneError } from '../../src/scene/scene.js';
import { COMPUTE, FILES, scratchFolder, testCaseOf } from './support.js';

const put = scratchFolder();
const GRAPHICS = 'SHADER vertex v PASSTHROUGH\nBUFFER b FORMAT R8_UNORM\nPIPELINE graphics p\nATTACH v\n';

async function bytesOf(declarations: string) {
  const { script } = await testCaseOf(`${declarations}\nEXPECT b IDX 0 EQ 0`);
  return [...Buffer.concat([script.buffers[0].data ?? new Uint8Array()], script.buffers[0].size)];
}

describe('data', () => {
  test.each([
    ['vec3<uint8> DATA 1 2 3 4 5 6 END', [1, 2, 3, 0, 4, 5, 6, 0]],
    ['R8G8B8_UNORM SIZE 2 FILL 9', [9, 9, 9, 0, 9, 9, 9, 0]],
    ['mat2x3<int8> DATA 1 2 3 4 5 -1 END', [1, 2, 3, 0, 4, 5, 255, 0]],
    ['uint32[] STD140 DATA 1 END', [1, ...Array(15).fill(0)]],
    ['uint32 STD140 DATA 1 END', [1, 0, 0, 0]],
    ['A2B10G10R10_UNORM_PACK32 DATA 0x80000001 END', [1, 0, 0, 0x80]],
    ['uint8 SIZE 3 SERIES_FROM 254 INC_BY 1', [254, 255, 0]],
    ['uint8 WIDTH 2 HEIGHT 1 FILL 7', [7, 7]],
    ['float SIZE 1 FILL 1', [0, 0, 0x80, 0x3f]],
    ['float SIZE 1 FILL -0.0', [0, 0, 0, 0x80]],
    // 0.3 lies between the halves 0x34cc and the nearer 0x34cd.
    ['float16 DATA 0.3 END', [0xcc, 0x34]],
  ])('%s', async (declaration, bytes) => {
    expect(await bytesOf(`BUFFER b DATA_TYPE ${declaration}`)).toEqual(bytes);
  });

  test("a struct keeps its stride and its members' offsets and strides", async () => {
    const struct = 'STRUCT s STRIDE 12\nuint8 a OFFSET 1\nmat2x2<uint8> m OFFSET 4 MATRIX_STRIDE 3\nEND';
    expect(await bytesOf(`${struct}\nBUFFER b DATA_TYPE s DATA 1 2 3 4 5 END`)).toEqual([
      0, 1, 0, 0, 2, 3, 0, 4, 5, 0, 0, 0,
    ]);
  });

  test('SPIRV-HEX is bytes', async () => {
    const { script } = await testCaseOf(
      'SHADER compute c SPIRV-HEX\n0x03 0x02\n23 7\nEND\nPIPELINE compute p\nATTACH c\nEND',
    );
    expect(script.idleShaders).toMatchObject([{ language: 'spirv', content: Uint8Array.of(3, 2, 0x23, 7) }]);
  });

  test('END within a word does not end a shader', async () => {
    const { script } = await testCaseOf(
      'SHADER compute c GLSL\nBLEND\nEND_X END;\nEND # here\nPIPELINE compute p\nATTACH c\nEND',
    );
    expect(script.idleShaders).toMatchObject([{ content: 'BLEND\nEND_X END;\n', firstLine: 3 }]);
  });

  test('bytes that have not changed are read once', async () => {
    const { script, expectations } = await testCaseOf(
      'BUFFER b DATA_TYPE int8 DATA 1 END\nREPEAT 3\nEXPECT b IDX 0 EQ 1\nEND',
    );
    expect([script.commands.length, expectations.length]).toEqual([1, 3]);
  });
});

test.each([
  ['BUFER b', 2, 'expected a command, such as SHADER, BUFFER, PIPELINE, RUN or EXPECT, not "BUFER"'],
  ['constructor', 2, 'not "constructor"'],
  ['DEVICE_FEATURE shaderInt65', 2, 'not "shaderInt65"'],
  ['SHADER compute c GLSL\nvoid main() {}', 2, 'SHADER c has no END'],
  ['SHADER compute c GLSL TARGET_ENV spv9', 2, 'unknown target environment "spv9"'],
  ['SHADER compute c GLSL FILE absent.comp', 2, 'absent.comp: no such file or directory'],
  ['BUFFER b FORMAT R8G8B8A8_UNORM FILE PNG absent.png', 2, 'absent.png: no such file or directory'],
  [`${COMPUTE}${COMPUTE}`, 6, 'there is already a shader named c'],
  ['BUFFER b DATA_TYPE int32 DATA\n1 \\\n2\n2.5\nEND', 5, '2.5 is not a whole number'],
  ['BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END', 2, 'b has 3 values, which do not fill elements of 2'],
  ['BUFFER b DATA_TYPE vec5<float> DATA END', 2, 'vec5<float> is no type, format or declared struct'],
  ['BUFFER b DATA_TYPE float SIZE 4000000000 FILL 1', 2, 'past the limit of 256 MiB'],
  ['IMAGE b FORMAT R8_UNORM DIM_3D WIDTH 2 HEIGHT 2', 2, 'b needs a DEPTH'],
  ['IMAGE b FORMAT R8_UNORM WIDTH 2 DATA 1 END', 2, 'b has 2 elements, and its data 1'],
  [
    'STRUCT s\nfloat a\nfloat b OFFSET 2\nEND\nBUFFER b DATA_TYPE s DATA END',
    6,
    'the OFFSET of b is too small by 2 bytes',
  ],
  [`${GRAPHICS}SHADER_OPTIMIZATION v\n-o out.spv\nEND`, 7, 'expected a pass of spirv-opt'],
  ['SAMPLER s MIN_LOD 2.0', 2, 'the MAX_LOD of s (1) is below its MIN_LOD'],
  ['PIPELINE graphics p\nEND', 2, 'the pipeline p has no vertex shader'],
  [`${COMPUTE}PIPELINE graphics p\nATTACH c\nEND`, 7, 'a graphics pipeline takes no compute shader'],
  [`${GRAPHICS}BIND BUFFER x AS color LOCATION 0`, 6, 'no buffer named x has been declared'],
  [
    `${GRAPHICS}BIND BUFFER b AS depth_stencil\nEND\nCLEAR p`,
    8,
    'b is R8_UNORM, so it cannot be a depth_stencil target',
  ],
  [
    `${GRAPHICS}BIND BUFFER b AS color LOCATION 0\nEND\nDERIVE_PIPELINE q FROM p\nFRAMEBUFFER_SIZE 1 1\nEND`,
    4,
    'p needs b to be 250x250',
  ],
  [
    `${GRAPHICS}BIND BUFFER b AS color LOCATION 0\nEND\nEXPECT b IDX 249 0 SIZE 2 1 EQ_RGB 0 0 0`,
    8,
    'runs outside b, which is 250x250',
  ],
  [`${GRAPHICS}END\nRUN p DRAW_ARRAY AS POINT_LIST`, 7, 'DRAW_ARRAY needs VERTEX_DATA'],
  [`${GRAPHICS}END\nREPEAT 4000000000\nCLEAR p\nEND`, 7, 'past the limit of 100000 commands'],
  [`${GRAPHICS}END\nRUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 100000 100000`, 7, 'past the limit of 256 MiB'],
  ['BUFFER b DATA_TYPE int32 DATA 1 2 END\nEXPECT b IDX 1 EQ 2', 3, 'IDX counts bytes'],
  ['BUFFER b DATA_TYPE int32 DATA 1 2 END\nEXPECT b IDX 4 EQ 2 0', 3, 'the values run past the 8 bytes of b'],
  ['BUFFER b DATA_TYPE int32 DATA 1 END\nEXPECT b IDX 0 EQ', 3, 'expected a number, not the end of file'],
  ['BUFFER b DATA_TYPE int32 DATA 1 END\nEXPECT b IDX 0 TOLERANCE 1 LT 2', 3, 'TOLERANCE goes with EQ alone'],
  [
    'BUFFER b DATA_TYPE int32 DATA 1 END\nBUFFER c DATA_TYPE float DATA 1 END\nEXPECT b EQ_BUFFER c',
    4,
    'differ in type or layout',
  ],
  ['BUFFER b FORMAT R8_UINT\nBUFFER c FORMAT R8_UINT\nEXPECT b EQ_BUFFER c', 4, 'b is empty'],
  ['IMAGE b FORMAT D16_UNORM WIDTH 1\nEXPECT b IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0', 3, 'cannot be compared with a colour'],
])('a mistake gets its file, line and cause: %j', async (body, line, cause) => {
  const error = await testCaseOf(body).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SceneError);
  expect(error.message).toContain(cause);
  expect(error.message).toMatch(new RegExp(`^t\\.amber:${line}: `));
});

test.each([
  ['#!amber\nSHADER compute c OPENCL-C\nkernel void f() {}\nEND', 'OpenCL C is not supported (line 2)'],
  ['#!amber\nSHADER ray_generation r GLSL', 'ray tracing is not supported (line 2)'],
  ['#!amber\nACCELERATION_STRUCTURE TOP_LEVEL t', 'ray tracing is not supported (line 2)'],
  [`#!amber\n${GRAPHICS}BLEND\nCOLOR_OP multiply`, 'the advanced blend operation multiply is not supported (line 7)'],
  ['# A test\n[compute shader]\nvoid main() {}\n[test]\ncompute 1 1 1', 'VkScript is not supported'],
])('what is left out is named: %j', async (text, reason) => {
  await expect(loadAmber(put('t.amber', text))).rejects.toEqual(new Unsupported(reason));
});

test('a file that is not AmberScript is a mistake', async () => {
  await expect(loadAmber(put('t.amber', ''))).rejects.toThrow(/t\.amber:1: an AmberScript file starts with #!amber$/);
});

test('structs that double at each level are refused before they are laid out', async () => {
  const levels = Array.from({ length: 60 }, (_, level) => `STRUCT s${level + 1}\ns${level} a\ns${level} b\nEND`);
  await expect(testCaseOf(['STRUCT s0\nfloat a\nEND', ...levels].join('\n'))).rejects.toThrow('limit of 4096 scalars');
});

test('a long run of digits is refused at once', async () => {
  await expect(testCaseOf(`REPEAT ${'1'.repeat(2 ** 20)}x`)).rejects.toThrow(/expected the count.*"1{60}\.\.\."$/);
});

test('a mutated file loads, or is refused with a line that it has', async () => {
  const words = [...new Set(FILES.flatMap(([, text]) => text.split(/[ \n]+/)))];
  const odd = [
    '',
    '\n',
    '\\',
    '"',
    '#',
    '%',
    '-1',
    '0',
    '1.5',
    'NaN',
    '1e999',
    '0x',
    '4294967295',
    '9'.repeat(30),
    '__proto__',
    '\0',
    '\u00a0',
    'END\n',
  ];
  const edit = fc.tuple(fc.constantFrom('word', 'word', 'number', 'drop', 'copy', 'cut'), fc.nat(), fc.nat());
  const outcomes = new Set<string>();
  const property = fc.asyncProperty(
    fc.constantFrom(...FILES),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    async ([, text], edits) => {
      // Shader source is not the parser's, so it is taken out.
      let lines = text
        .replace(/^((?:SHADER .* (?:GLSL|HLSL|SPIRV-ASM)(?: TARGET_ENV \S+)?)\n)[\s\S]*?^END/gm, '$1x\nEND')
        .split('\n');
      for (const [kind, first, second] of edits) {
        const at = 1 + (first % Math.max(1, lines.length - 1));
        const parts = (lines[at] ?? '').split(' ');
        const pool = second % 2 ? odd : words;
        if (kind === 'word')
          lines[at] = parts.with((first >> 8) % parts.length, pool[(second >> 1) % pool.length]).join(' ');
        else if (kind === 'number') lines[at] = parts.join(' ').replace(/ \d+/, ` ${second % 70}`);
        else if (kind === 'cut') lines = lines.slice(0, at);
        else lines.splice(at, kind === 'drop' ? 1 : 0, ...(kind === 'copy' ? [lines[second % lines.length]] : []));
      }
      const mutated = lines.join('\n');
      try {
        lower(await parseAmber('t.amber', mutated));
        outcomes.add('loaded');
      } catch (error) {
        if (error instanceof Unsupported) return;
        if (!(error instanceof SceneError)) throw error;
        outcomes.add('refused');
        expect(error.line).toBeGreaterThan(0);
        expect(error.line).toBeLessThanOrEqual(mutated.split('\n').length);
        expect(error.message).not.toMatch(/undefined|\[object/);
      }
    },
  );
  await fc.assert(property, { seed: 20261225, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) });
  expect([...outcomes].sort()).toEqual(['loaded', 'refused']);
});
