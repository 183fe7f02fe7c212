import { describe, test } from 'vitest';
import { evaluating, expectComputed, expectSkip, f32, glsl, i32, u32, useRunners } from './harness.js';

useRunners();

/** Stores each instruction's result as bits. `%s0`, `%u0` and `%f0` are the first input word in each type, and so on. */
function assembly(inputs: number, instructions: string[], more = '') {
  const each = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index)).join('\n');
  const store = (text: string, n: number) => {
    const type = /%\w+/.exec(text)?.[0];
    const bits =
      type === '%bool'
        ? `OpSelect %uint %r${n} %c1 %c0`
        : `${type === '%uint' ? 'OpCopyObject' : 'OpBitcast'} %uint %r${n}`;
    return `%r${n} = ${text}\n%b${n} = ${bits}\n%o${n} = OpAccessChain %word %result %c0 %c${n}\nOpStore %o${n} %b${n}`;
  };
  const content = `OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %words ArrayStride 4
    OpDecorate %Block BufferBlock
    OpMemberDecorate %Block 0 Offset 0
    OpDecorate %result DescriptorSet 0
    OpDecorate %result Binding 0
    OpDecorate %input DescriptorSet 0
    OpDecorate %input Binding 1
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec3 = OpTypeVector %float 3
    %function = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %Block = OpTypeStruct %words
    %block = OpTypePointer Uniform %Block
    %word = OpTypePointer Uniform %uint
    %result = OpVariable %block Uniform
    %input = OpVariable %block Uniform
    ${each(32, (n) => `%c${n} = OpConstant %uint ${n}`)}
    %four = OpTypeArray %uint %c4
    %Cells = OpTypePointer Private %four
    %cell = OpTypePointer Private %uint
    %cells = OpVariable %Cells Private
    %main = OpFunction %void None %function
    %start = OpLabel
    ${each(inputs, (n) => `%p${n} = OpAccessChain %word %input %c0 %c${n}\n%u${n} = OpLoad %uint %p${n}\n%s${n} = OpBitcast %int %u${n}\n%f${n} = OpBitcast %float %u${n}`)}
    ${more}
    ${instructions.map(store).join('\n')}
    OpReturn
    OpFunctionEnd`;
  return { file: 'test.spvasm', content };
}

const expectTable = (input: ArrayBufferView, rows: [string, number][], more?: string) =>
  expectComputed(
    assembly(
      input.byteLength / 4,
      rows.map(([text]) => text),
      more,
    ),
    input,
    i32(...rows.map(([, value]) => value)),
  );

test('the opcode, not the type, says whether an operation is signed', () =>
  expectTable(i32(-8, 3, 2 ** 30 + 1), [
    ['OpSDiv %uint %u0 %u1', -2],
    ['OpShiftRightLogical %int %s0 %s1', 0x1fffffff],
    ['OpShiftRightArithmetic %uint %u0 %u1', -1],
    ['OpShiftLeftLogical %uint %s0 %s1', -64],
    ['OpBitFieldSExtract %uint %u0 %c2 %s1', -2],
    ['OpBitFieldUExtract %int %s0 %c2 %s1', 6],
    ['OpBitFieldInsert %int %s0 %s1 %c4 %s1', -72],
    ['OpBitCount %int %u0', 29],
    ['OpSNegate %uint %u0', 8],
    ['OpNot %int %u0', 7],
    ['OpIAdd %int %u0 %s1', -5],
    ['OpSLessThan %bool %u0 %u1', 1],
    ['OpULessThan %bool %s0 %s1', 0],
    ['OpIEqual %bool %s0 %u0', 1],
    ['OpConvertSToF %float %u0', 0xc1000000],
    ['OpConvertUToF %float %s0', 0x4f800000],
    ['OpExtInst %uint %glsl SAbs %u0', 8],
    ['OpExtInst %uint %glsl SSign %u0', -1],
    ['OpExtInst %uint %glsl SMin %u0 %u1', -8],
    ['OpExtInst %int %glsl UMin %s0 %s1', 3],
    ['OpExtInst %int %glsl UClamp %s0 %s1 %s2', 2 ** 30 + 1],
    ['OpExtInst %int %glsl FindUMsb %s0', 31],
    ['OpExtInst %uint %glsl FindSMsb %u0', 2],
    ['OpSMod %int %s2 %s1', 2],
    ['OpSMod %int %s0 %s1', 1],
    ['OpSRem %uint %u2 %u1', 2],
  ]));

test('comparisons and minima mind NaN', () =>
  expectTable(f32(Number.NaN, 2, -7.5, Infinity), [
    ['OpFUnordLessThan %bool %f0 %f1', 1],
    ['OpFUnordLessThan %bool %f1 %f2', 0],
    ['OpFUnordEqual %bool %f1 %f0', 1],
    ['OpFOrdNotEqual %bool %f0 %f1', 0],
    ['OpFOrdNotEqual %bool %f2 %f1', 1],
    ['OpIsNan %bool %f0', 1],
    ['OpIsNan %bool %f3', 0],
    ['OpIsInf %bool %f3', 1],
    ['OpIsInf %bool %f0', 0],
    ['OpExtInst %float %glsl NMax %f0 %f1', 0x40000000],
    ['OpExtInst %float %glsl NClamp %f0 %f1 %f3', 0x40000000],
    ['OpFMod %float %f2 %f1', 0x3f000000],
    ['OpFRem %float %f2 %f1', 0xbfc00000],
    ['OpConvertFToS %uint %f2', -7],
  ]));

test('vectors take dynamic indices', () =>
  expectTable(
    u32(0x3f800000, 0x40000000, 1),
    [
      ['OpVectorExtractDynamic %float %put %s2', 0x40000000],
      ['OpCompositeExtract %float %put 2', 0x3f800000],
    ],
    '%ones = OpCompositeConstruct %vec3 %f0 %f0 %f0\n%put = OpVectorInsertDynamic %vec3 %ones %f1 %u2',
  ));

const INPUT = 'layout(binding = 1) readonly buffer Input { vec4 v; };';

test('functions that WGSL lacks or spells otherwise', () =>
  expectComputed(
    evaluating(
      'float',
      INPUT,
      [
        ...[
          'fraction.x',
          'whole.x',
          'significand.y',
          'exponent.y',
          'significand.w',
          'exponent.w',
          'ldexp(v.x, int(v.z))',
        ],
        ...[
          'outerProduct(v.xy, v.xyz)[2].y',
          'inverse(mat2(v.z, 0, v.y, 4))[1][0]',
          'sum',
          'carry',
          'difference',
          'borrow',
        ],
        ...[
          'mix(v.xy, v.zw, not(lessThan(v.xy, vec2(0)))).y',
          'unpackHalf2x16(packHalf2x16(v.xy)).y',
          'determinant(mat2(v))',
        ],
      ],
      `vec4 whole, fraction = modf(v, whole); ivec4 exponent; vec4 significand = frexp(v, exponent);
      uint carry, sum = uaddCarry(uint(v.y), 0xfffffffbu, carry), borrow, difference = usubBorrow(uint(v.y), 2u, borrow);`,
    ),
    f32(-1.25, 12, 2, 0),
    f32(-0.25, -1, 0.75, 4, 0, 0, -5, 24, -1.5, 7, 1, 10, 0, 0, 12, -24),
  ));

test('geometry on scalars, and shared memory that starts as zero', () =>
  expectComputed(
    evaluating('float', `#extension GL_EXT_null_initializer : require\n${INPUT} shared float zero = {};`, [
      ...['normalize(v.x)', 'reflect(v.y, v.z)', 'faceforward(v.y, v.z, v.z)', 'refract(-v.z, v.z, v.w)', 'zero + 5'],
    ]),
    f32(-4, 3, 1, 0.5),
    f32(-1, -3, -3, -1, 5),
  ));

describe.each([[[]], [['-O']]])('control flow, with the optimizer passes %j', (optimizerPasses) => {
  test('loops, switches and values that cross them', () =>
    expectComputed(
      evaluating(
        'int',
        `${INPUT}
        int counter = 40;
        int pick(int n) {
          switch (n) { case -1: return 1; case 2: case 3: n *= 10; break; case 4: default: n = -n; break; case 5: break; }
          return n;
        }
        int root(int n) { for (int i = 0; ; i++) { if (i * i >= n) return i; } }
        bool bump(inout int n) { int step = 1; step += n; n = step; return n > 1; }`,
        [
          'a',
          'b',
          'last',
          'odd',
          'pick(-n / 5)',
          'pick(n - 2)',
          'pick(n - 1)',
          'pick(n)',
          'pick(n + 1)',
          'root(n * 10)',
          'counter++ + counter',
          'k',
        ],
        `int n = int(v.x), a = 1, b = 2, last = 0, odd = 0, i = 0, k = 0;
        for (int j = 0; j < n; j++) { int t = a; a = b; b = t; }
        do { last = i; i += 3; } while (i < n * 2);
        for (int j = 0; j < 9; j++) { switch (j & 1) { case 0: continue; default: break; } if (j > n) break; odd += j; }
        if (bump(k) || bump(k) || bump(k)) k *= 10;`,
        { optimizerPasses },
      ),
      f32(5, 0, 0, 0),
      i32(2, 1, 9, 9, 1, 30, -4, 5, -6, 8, 81, 20),
    ));
});

test.each(['vulkan1.1', 'vulkan1.3'])('constants size workgroups and arrays, in %s', (targetEnvironment) =>
  expectComputed(
    glsl(
      'comp',
      `layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const int n = 1; layout(constant_id = 2) const float f = 1; layout(constant_id = 3) const bool on = false;
      layout(constant_id = 4) const int kept = 7;
      layout(binding = 0) buffer B { float result[]; };
      const int twice = on ? -2 * n : 1;
      shared float cells[twice];
      void main() {
        uint id = gl_LocalInvocationID.x;
        cells[id] = f * id;
        barrier();
        result[id] = cells[(id + 1) % gl_WorkGroupSize.x] + 10 * cells.length() + 100 * kept;
      }`,
      { targetEnvironment },
    ),
    f32(0),
    f32(760.5, 761, 760, 0),
    { constants: { 0: 3, 1: -3, 2: 0.5, 3: true } },
  ),
);

test('a barrier orders buffer writes, and the built-ins count as in Vulkan', () =>
  expectComputed(
    glsl(
      'comp',
      `layout(local_size_x = 2) in; layout(binding = 0) buffer B { uint result[]; }; layout(binding = 1) coherent buffer S { uint scratch[]; };
      void main() {
        uint id = gl_GlobalInvocationID.y * 2 + gl_LocalInvocationIndex;
        scratch[id] = gl_NumWorkGroups.y * 100 + gl_WorkGroupID.y * 10 + gl_LocalInvocationID.x;
        memoryBarrierBuffer();
        barrier();
        result[id] = scratch[id ^ 1];
      }`,
    ),
    new Uint32Array(4),
    u32(201, 200, 211, 210),
    { groups: [1, 2, 1] },
  ));

test.each([
  [/falls through/, '', 'switch (x) { default: x++; case 1: x *= 2; }'],
  [/falls through/, '', 'switch (x) { case 1: if (x > 0) x++; case 2: x *= 2; }'],
  [/NoContraction/, '', 'precise float y = x * 1.5 + 1; x = int(y);'],
  [/OpSMulExtended/, '', 'int high; imulExtended(x, x, high, x);'],
  [/OpGroupNonUniformElect/, '#extension GL_KHR_shader_subgroup_basic : require', 'x = int(subgroupElect());'],
  [/built-in SubgroupSize/, '#extension GL_KHR_shader_subgroup_basic : require', 'x = int(gl_SubgroupSize);'],
  [/Dawn takes.*uniform control flow/, '', 'if (x++ > 0) barrier();'],
])('refused by name: %s', (reason, declarations, body) =>
  expectSkip(reason, (trial) => {
    const text = `${declarations}\nlayout(binding = 0) buffer B { int x; };\nvoid main() { ${body} }`;
    trial.compute(glsl('comp', text), [{ buffer: trial.buffer(i32(0)) }]);
  }),
);

/** A loop that runs once, whose body goes by `inner`, which must end at `%next` or at `%after`. */
const looping = (inner: string) => `OpBranch %loop
  %loop = OpLabel
  OpLoopMerge %after %next None
  OpBranch %body
  %body = OpLabel
  ${inner}
  %next = OpLabel
  OpBranchConditional %no %loop %after
  %after = OpLabel`;
const NO = '%no = OpIEqual %bool %c0 %c1\n';

test('a pointer outlives the loop that made it, and an undefined value is some value', () =>
  expectTable(
    u32(1, 7),
    [
      ['OpLoad %uint %inside', 7],
      ['OpBitwiseAnd %uint %any %c0', 0],
    ],
    `${NO}${looping('%inside = OpAccessChain %cell %cells %u0\nOpStore %inside %u1\n%any = OpUndef %uint\nOpBranch %next')}`,
  ));

test('a case that breaks out of a loop is refused', () =>
  expectSkip(/breaks out of a loop/, (trial) => {
    const inner = `OpSelectionMerge %merge None
      OpSwitch %u0 %merge 1 %case
      %case = OpLabel
      OpBranch %after
      %merge = OpLabel
      OpBranch %next`;
    trial.compute(assembly(1, [], NO + looping(inner)), [
      { buffer: trial.buffer(u32(0)) },
      { buffer: trial.buffer(u32(1)) },
    ]);
  }));
