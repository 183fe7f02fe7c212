import { describe, expect, test } from 'vitest';
import { COVER, cover, evaluating, f32, glsl, ramp } from '../wgsl/harness.js';
import { useMetal } from './support.js';

const run = useMetal();

/** Runs a compute shader with a result of `count` floats, all -1, at binding 0. */
const computed = (shader, count: number, descriptors = (_trial) => [], more = {}) =>
  run((trial) => {
    const buffer = trial.buffer(new Float32Array(count).fill(-1));
    trial.compute(shader, [{ buffer }, ...descriptors(trial)], more);
    trial.readBuffer(buffer);
  });

const drawn = (shaders, more = {}) =>
  run((trial) => {
    const image = trial.image('rgba32float', [1, 1]);
    trial.render(shaders, image, [], more);
    trial.read(image);
  });

const fragment = (body: string, declarations = '') =>
  glsl('frag', `${declarations}\nlayout(location = 0) out vec4 c;\nvoid main() { ${body} }`);

test('ldexp takes all of a 64-bit exponent', async () => {
  const content = `OpCapability Shader
    OpCapability Int64
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block BufferBlock
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %long = OpTypeInt 64 1
    %int = OpTypeInt 32 1
    %block = OpTypeStruct %float
    %toBlock = OpTypePointer Uniform %block
    %toFloat = OpTypePointer Uniform %float
    %out = OpVariable %toBlock Uniform
    %zero = OpConstant %int 0
    %three = OpConstant %float 3
    %exponent = OpConstant %long -4294967295
    %main = OpFunction %void None %function
    %start = OpLabel
    %result = OpExtInst %float %glsl Ldexp %three %exponent
    %member = OpAccessChain %toFloat %out %zero
    OpStore %member %result
    OpReturn
    OpFunctionEnd`;
  // The exponent's low word is 1.
  expect(await computed({ file: 'a.spvasm', content, targetEnvironment: 'spv1.0' }, 1)).toEqual([0]);
});

describe('a sample', () => {
  const sampled = (declaration, expression, size, more = {}) =>
    computed(evaluating('float', `layout(binding = 1) uniform ${declaration} t;`, [expression]), 1, (trial) => [
      { image: trial.filled('r32float', size, f32(10, 20, 30), more), sampler: trial.sampler() },
    ]);

  test('at a negative layer reads the first', async () => {
    expect(
      await sampled('sampler2DArray', 'textureLod(t, vec3(0.5, 0.5, float(gl_NumWorkGroups.x) - 3), 0).r', [1, 1, 3]),
    ).toEqual([10]);
  });

  test('of a 1D image with an offset is refused by name', async () => {
    const sampling = sampled('sampler1D', 'textureLodOffset(t, 0.1, 0, 2).r', [3, 1], { dimension: '1d' });
    await expect(sampling).rejects.toThrow(/^unsupported: .*the offset of a 1D sample/);
  });
});

describe('tables', () => {
  test('separate and combined images, arrays of them and texel buffers each find their own', async () => {
    const declarations = `layout(binding = 1) uniform texture2D lone; layout(binding = 2) uniform sampler clamped;
      layout(binding = 3) uniform sampler2D maps[2]; layout(binding = 4) uniform samplerBuffer texels;`;
    const at = 'vec2(1.25, 0.5)';
    const reads = [
      `texture(sampler2D(lone, clamped), ${at}).r`,
      `texture(maps[0], ${at}).r`,
      `texture(maps[1], ${at}).r`,
    ];
    const result = await computed(
      evaluating('float', declarations, [...reads, 'texelFetch(texels, 2).r']),
      4,
      (trial) => {
        const [lone, first, second] = [10, 20, 30].map((n) => trial.filled('r32float', [2, 1], f32(n, n + 1)));
        const [clamp, repeat] = [trial.sampler(), trial.sampler({ addressModes: ['repeat', 'repeat', 'repeat'] })];
        const maps = [
          { image: first, sampler: repeat },
          { image: second, sampler: clamp },
        ];
        return [{ image: lone }, { sampler: clamp }, maps, { buffer: trial.buffer(f32(5, 6, 7)), format: 'r32float' }];
      },
    );
    expect(result).toEqual([11, 20, 31, 7]);
  });

  test('an image that is both read and written needs a format that Metal allows it for', async () => {
    const copy = (format, body) =>
      run((trial) => {
        const image = trial.filled(`${format}loat`, [1, 1], f32(1, 2, 3, 4).subarray(0, format === 'rg32f' ? 8 : 16));
        const declared = `layout(binding = 0, ${format}) uniform image2D image;`;
        trial.compute(glsl('comp', `${declared} void main() { imageStore(image, ivec2(0), ${body}); }`), [{ image }]);
        trial.read(image);
      });
    const doubled = '2 * imageLoad(image, ivec2(0))';
    expect(await copy('rgba32f', doubled)).toEqual([2, 4, 6, 8]);
    expect(await copy('rg32f', 'vec4(7)')).toEqual([7, 7]);
    await expect(copy('rg32f', doubled)).rejects.toThrow(/"unsupported".*no RG32Float texture that one shader both/);
  });

  test('push constants, aliases and the lengths of runtime arrays', async () => {
    const declarations = `layout(push_constant) uniform P { layout(offset = 4) float pushed; };
      layout(binding = 1) readonly buffer A { float head; vec2 tail[]; } a[2];
      layout(binding = 2) readonly buffer F { float floats[]; }; layout(binding = 2) readonly buffer V { vec4 vectors[]; };`;
    const reads = [
      'pushed',
      'a[0].tail.length()',
      'a[1].tail.length()',
      'a[1].head',
      'floats.length()',
      'vectors[1].y',
    ];
    const descriptors = (trial) => {
      const buffer = trial.buffer(ramp(72));
      return [
        [
          { buffer, size: 48 },
          { buffer, offset: 256 },
        ],
        { buffer },
      ];
    };
    const pushConstants = new Uint8Array(f32(0, 9).buffer);
    expect(await computed(evaluating('float', declarations, reads), 6, descriptors, { pushConstants })).toEqual([
      9, 5, 3, 64, 72, 5,
    ]);
  });

  test('an array of descriptors with no length takes that of what is bound', async () => {
    const declarations = `#extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 1) readonly buffer B { float x; } b[];`;
    const descriptors = (trial) => [[1, 8, 9].map((x) => ({ buffer: trial.buffer(f32(x)) }))];
    expect(await computed(evaluating('float', declarations, ['b[int(b[0].x) + 1].x']), 1, descriptors)).toEqual([9]);
  });
});

describe('a kernel', () => {
  test('takes its workgroup size and array lengths from constants, and zeroes its shared memory', async () => {
    const shader = glsl(
      'comp',
      `#extension GL_EXT_null_initializer : require
      layout(local_size_x_id = 3) in; shared uint sums[gl_WorkGroupSize.x + 1] = {};
      layout(binding = 0) buffer R { float r[]; };
      void main() { atomicAdd(sums[1], gl_LocalInvocationID.x + 1); barrier(); r[gl_LocalInvocationID.x] = sums[1] + sums.length() * 100; }`,
    );
    expect(await computed(shader, 4, undefined, { constants: { 3: 3 } })).toEqual([406, 406, 406, -1]);
  });

  test('in WGSL has its overrides, lengths and own entry point', async () => {
    const content = `override threads = 1u; @group(0) @binding(0) var<storage, read_write> r: array<f32>;
      @vertex fn other() -> @builtin(position) vec4f { return vec4f(); }
      @compute @workgroup_size(threads) fn kernel(@builtin(local_invocation_index) i: u32) { r[i] = f32(arrayLength(&r) + i); }`;
    expect(await computed({ file: 'test.wgsl', content }, 3, undefined, { constants: { threads: 2 } })).toEqual([
      3, 4, -1,
    ]);
  });

  test("may use MSL's own words as names", async () => {
    const declarations = 'struct float2 { float signed, device; }; float fmax(float M_PI_F) { return M_PI_F + 1; }';
    const prelude = 'float2 powr = float2(2, 3); float rint = pow(powr.signed, powr.device);';
    expect(await computed(evaluating('float', declarations, ['fmax(roundEven(rint))'], prelude), 1)).toEqual([9]);
  });

  test.each(['vulkan1.0', 'vulkan1.3'])("leaves a buffer's padding alone, in %s", async (targetEnvironment) => {
    const text = `struct S { vec3 v; float a[2]; }; layout(std140, binding = 0) buffer B { S s; layout(row_major) mat3x2 m; };
      void main() { S made = S(vec3(1, 2, 3), float[](4, 5)); s = made; m = mat3x2(6, 7, 8, 9, 10, 11); }`;
    const rows = [[1, 2, 3], [4], [5], [6, 8, 10], [7, 9, 11]];
    expect(await computed(glsl('comp', text, { targetEnvironment }), 20)).toEqual(
      rows.flatMap((row) => [...row, -1, -1, -1].slice(0, 4)),
    );
  });

  test("leaves the padding alone where modf's second result goes into a buffer", async () => {
    const text =
      'layout(binding = 0) buffer B { vec3 v[2]; }; void main() { v[0] = modf(vec3(1.5, 2.25, 4) - v[0], v[1]); }';
    expect(await computed(glsl('comp', text), 8)).toEqual([0.5, 0.25, 0, -1, 2, 3, 5, -1]);
  });

  test('in WGSL builds and copies structs that have a layout', async () => {
    const content = `struct Cell { weight: f32, @align(16) code: u32, taps: array<f32, 2> }
      struct Grid { cells: array<Cell, 2> }
      @group(0) @binding(0) var<storage, read_write> grid: Grid;
      fn last(given: Grid, index: u32) -> Cell { return given.cells[index]; }
      @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
        grid.cells[1] = Cell(2, 0, array(3, 4));
        let cell = last(grid, i + 1);
        grid.cells[0] = Cell(cell.taps[i + 1], cell.code, cell.taps);
      }`;
    const cell = (weight: number) => [weight, -1, -1, -1, 0, 3, 4, -1];
    expect(await computed({ file: 'test.wgsl', content }, 16)).toEqual([...cell(4), ...cell(2)]);
  });

  test('may reach shared memory through an atomic in a function', async () => {
    const declarations = 'shared int top; int push() { return atomicAdd(top, 2); }';
    expect(await computed(evaluating('float', declarations, ['push()', 'top'], 'top = 5;'), 2)).toEqual([5, 7]);
  });

  test('finds a NaN neither less nor greater', async () => {
    const content = `OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Block BufferBlock
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %data DescriptorSet 0
      OpDecorate %data Binding 0
      %void = OpTypeVoid %bool = OpTypeBool %float = OpTypeFloat 32 %int = OpTypeInt 32 1
      %vec3 = OpTypeVector %float 3 %bvec3 = OpTypeVector %bool 3 %Block = OpTypeStruct %vec3
      %block = OpTypePointer Uniform %Block %member = OpTypePointer Uniform %vec3 %function = OpTypeFunction %void
      %first = OpConstant %int 0 %one = OpConstant %float 1 %ones = OpConstantComposite %vec3 %one %one %one
      %zeros = OpConstantNull %vec3 %data = OpVariable %block Uniform
      %main = OpFunction %void None %function %start = OpLabel
      %at = OpAccessChain %member %data %first %given = OpLoad %vec3 %at
      %differs = OpFOrdNotEqual %bvec3 %given %ones %answer = OpSelect %vec3 %differs %ones %zeros
      OpStore %at %answer OpReturn OpFunctionEnd`;
    const result = await run((trial) => {
      const buffer = trial.buffer(f32(Number.NaN, 1, 2));
      trial.compute({ file: 'test.spvasm', content }, [{ buffer }]);
      trial.readBuffer(buffer);
    });
    expect(result).toEqual([0, 0, 1]);
  });
});

describe('a draw', () => {
  test('counts vertices and instances from their bases', async () => {
    const vertex = glsl(
      'vert',
      `layout(location = 5) flat out ivec4 n;
      void main() { ${COVER} n = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance); }`,
    );
    expect(
      await drawn([vertex, fragment('c = n;', 'layout(location = 5) flat in ivec4 n;')], {
        first: 4,
        firstInstance: 7,
      }),
    ).toEqual([4, 7, 4, 7]);
  });

  test('may assign its clip distances whole', async () => {
    const vertex = glsl(
      'vert',
      `out float gl_ClipDistance[2]; void main() { ${COVER} gl_ClipDistance = float[](1, -gl_VertexIndex); }`,
    );
    expect(await drawn([vertex, fragment('c = vec4(1);')])).toEqual([0, 0, 0, 0]);
  });

  test('with no depth image drops the depth that it writes', async () => {
    expect(await drawn([cover, fragment('c = vec4(1, 2, 3, 4); gl_FragDepth = 0.25;')])).toEqual([1, 2, 3, 4]);
  });

  test('of points in WGSL gives them one pixel', async () => {
    const content = `@vertex fn vs() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
      @fragment fn fs() -> @location(0) vec4f { return vec4f(1, 2, 3, 4); }`;
    const primitive = { topology: 'point-list', frontFace: 'ccw', cullMode: 'none' };
    expect(await drawn([{ file: 'test.wgsl', content }], { primitive, count: 1 })).toEqual([1, 2, 3, 4]);
  });

  test('may mix MSL with a translated stage, each with its own table', async () => {
    const content = `#include <metal_stdlib>
      struct In { float x [[user(locn2)]]; };
      fragment metal::float4 fs(In in [[stage_in]], constant float& y [[buffer(0)]]) { return metal::float4(in.x, y, 0, 0); }`;
    const vertex = glsl(
      'vert',
      `layout(binding = 1) uniform U { float u; }; layout(location = 2) out float x; void main() { ${COVER} x = u; }`,
    );
    const result = await run((trial) => {
      const image = trial.image('rgba32float', [1, 1]);
      trial.render(
        [vertex, { file: 'test.metal', content }],
        image,
        [5, 8].map((x) => ({ buffer: trial.buffer(f32(x)) })),
      );
      trial.read(image);
    });
    expect(result).toEqual([8, 5, 0, 0]);
  });
});

describe('what has no faithful translation is named', () => {
  test('doubles', () =>
    expect(computed(evaluating('float', '', ['sqrt(double(gl_LocalInvocationIndex))']), 1)).rejects.toThrow(
      /^unsupported: .*64-bit floats/,
    ));

  test('atomics on images', () => {
    const shader = evaluating('float', 'layout(binding = 1, r32ui) uniform uimage2D counts;', [
      'imageAtomicAdd(counts, ivec2(0), 1u)',
    ]);
    return expect(computed(shader, 1, (trial) => [{ image: trial.image('r32uint') }])).rejects.toThrow(
      /^unsupported: .*atomics on images/,
    );
  });

  test('the inverse of a half matrix', () => {
    const shader = evaluating('float', '#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require', [
      'inverse(f16mat2(gl_LocalInvocationIndex + 2))[0][0]',
    ]);
    return expect(computed(shader, 1)).rejects.toThrow(/^unsupported: .*inverse of a 16-bit matrix/);
  });

  test('cull distances', () => {
    const vertex = glsl('vert', `void main() { ${COVER} gl_CullDistance[0] = -1; }`);
    return expect(drawn([vertex, fragment('c = vec4(1);')])).rejects.toThrow(/^unsupported: .*cull distances/);
  });
});
