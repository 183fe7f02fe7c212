import { test } from 'vitest';
import {
  evaluating,
  expectComputed,
  expectReads,
  expectSkip,
  f32,
  glsl,
  i32,
  ramp,
  u32,
  useRunners,
} from './harness.js';

useRunners();

test('std140 arrays, mat2 and explicit offsets', () =>
  expectComputed(
    evaluating(
      'float',
      `struct S { float x; vec2 y[2]; };
      layout(binding = 1) uniform U { float a[4]; mat2 m; layout(offset = 112) vec3 v; float w; S s[2]; bool b; };`,
      [
        'a[3]',
        'a[int(a[0]) + 2]',
        'm[1][0]',
        'm[int(a[0])].y',
        'v.z',
        'v[int(a[0]) + 1]',
        'w',
        's[1].y[1].y',
        'copy[1].x',
        'b',
      ],
      'S copy[2] = s;',
    ),
    ramp(64),
    f32(12, 8, 20, 17, 30, 29, 31, 53, 44, 1),
  ));

test('row-major matrices, whole, by column and by element', () =>
  expectComputed(
    evaluating(
      'float',
      'layout(binding = 1, row_major) uniform U { mat2x3 m; mat3x2 n[2]; vec2 v; };',
      ['m[1][2]', 'column.y', '(m * vec2(1, 100)).z', 'n[one][2][one]', 'm[one][0]', 'v.y'],
      'int one = int(m[1][0]); vec3 column = m[one];',
    ),
    ramp(32),
    f32(9, 5, 908, 26, 1, 29),
  ));

test('scalar layout', () =>
  expectReads((trial) => {
    const buffer = trial.buffer(new Float32Array(3));
    const declarations = `#extension GL_EXT_scalar_block_layout : require
        layout(scalar, binding = 1) readonly buffer B { float a; vec3 b[2]; mat3 m; };`;
    trial.compute(evaluating('float', declarations, ['b[0].x', 'b[1].z', 'm[2][1]']), [
      { buffer },
      { buffer: trial.buffer(ramp(16)) },
    ]);
    trial.readBuffer(buffer);
    return [f32(1, 6, 14)];
  }));

test.each(['vulkan1.0', 'vulkan1.3'])('composite stores leave the padding alone, in %s', (targetEnvironment) =>
  expectReads((trial) => {
    const buffer = trial.buffer(new Float32Array(20).fill(-1));
    const text = `struct S { vec3 v; float a[2]; };
      layout(std140, binding = 0) buffer B { S s; layout(row_major) mat3x2 m; };
      void main() { S made = S(vec3(1, 2, 3), float[](4, 5)); s = made; m = mat3x2(6, 7, 8, 9, 10, 11); }`;
    trial.compute(glsl('comp', text, { targetEnvironment }), [{ buffer }]);
    trial.readBuffer(buffer);
    return [f32(1, 2, 3, -1, 4, -1, -1, -1, 5, -1, -1, -1, 6, 8, 10, -1, 7, 9, 11, -1)];
  }),
);

test('a runtime array has the length that its descriptor gives it', () =>
  expectReads((trial) => {
    const buffer = trial.buffer(new Uint32Array(2));
    const declarations = 'layout(binding = 1) readonly buffer B { float head; vec3 tail[]; };';
    const part = { buffer: trial.buffer(ramp(128)), offset: 256, size: 72 };
    trial.compute(evaluating('uint', declarations, ['tail.length()', 'tail[tail.length() - 1].y']), [{ buffer }, part]);
    trial.readBuffer(buffer);
    return [u32(3, 77)];
  }));

test('blocks share a buffer, and descriptor arrays come apart', () =>
  expectReads((trial) => {
    const [shared, other] = [trial.buffer(ramp(130)), trial.buffer(f32(1000))];
    const text = `layout(binding = 0) uniform U { float u; }; layout(binding = 1) buffer B { float x; } b[3];
      void main() { b[2].x = u + b[0].x + b[1].x; }`;
    const elements = [
      { buffer: other },
      { buffer: shared, offset: 256, size: 4 },
      { buffer: shared, offset: 256, dynamicOffset: 256, size: 4 },
    ];
    trial.compute(glsl('comp', text), [{ buffer: shared, offset: 256, size: 4 }, elements]);
    trial.readBuffer(shared);
    return [ramp(130).fill(1128, 128, 129)];
  }));

test('a store past a descriptor’s end stays inside the descriptor', () =>
  expectReads(
    (trial) => {
      const buffer = trial.buffer(u32(3, 0, 0, 0));
      trial.compute(glsl('comp', 'layout(binding = 0) buffer B { uint a[]; }; void main() { a[a[0]] = 9; }'), [
        { buffer, size: 8 },
      ]);
      trial.readBuffer(buffer);
      return [u32(3, 9, 0, 0)];
    },
    ['dawn'],
  ));

test('push constants and high sets', () =>
  expectReads((trial) => {
    const buffer = trial.buffer(f32(0));
    const text = `layout(push_constant) uniform P { layout(offset = 8) float a[2]; mat2 m; };
      layout(set = 5, binding = 1200) buffer B { float result; }; void main() { result = a[1] * 100 + m[1][0]; }`;
    const bind = [{ set: 5, binding: 1200, descriptors: [{ buffer }] }];
    trial.compute(glsl('comp', text), [], { bind, pushConstants: new Uint8Array(ramp(8).buffer) });
    trial.readBuffer(buffer);
    return [f32(306)];
  }));

test('atomics, signed and unsigned, in buffers and in shared memory', () =>
  expectReads((trial) => {
    const [signed, unsigned] = [trial.buffer(i32(0, 0, 5, 0, 0, 0)), trial.buffer(u32(1, 0, 0))];
    const text = `layout(local_size_x = 4) in;
      layout(binding = 0) buffer S { int least; uint sum; int swapped; int seen; int missed; float plain; };
      layout(binding = 1) buffer U { uint most; uint bits; uint total; };
      shared uint count; shared int low[2];
      void main() {
        uint id = gl_LocalInvocationIndex;
        if (id == 0) { count = 0; low[1] = 0; }
        barrier();
        atomicMin(least, 1 - int(id)); atomicAdd(sum, id); atomicMax(most, id << 30); atomicOr(bits, 1u << id);
        atomicAdd(count, 10); atomicMin(low[1], -int(id));
        barrier();
        if (id == 0) {
          seen = atomicCompSwap(swapped, 5, 7); missed = atomicCompSwap(swapped, 5, 9); plain = 2.0;
          atomicCompSwap(count, 40, 400); atomicCompSwap(low[1], -3, -4); total = count + uint(low[1]);
        }
      }`;
    trial.compute(glsl('comp', text), [{ buffer: signed }, { buffer: unsigned }]);
    trial.readBuffer(signed);
    trial.readBuffer(unsigned);
    return [i32(-2, 6, 7, 5, 7, 0x40000000), u32(0xc0000000, 15, 396)];
  }));

test('16-bit floats are read from words, and stored without their neighbours', () =>
  expectReads((trial) => {
    const [from, to] = [Uint16Array.of(0, 0x4000, 0x3c00, 0x4200), Uint16Array.of(1, 2, 3)].map((data) =>
      trial.buffer(data),
    );
    const text = `#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
      layout(binding = 0) uniform U { float two; f16vec2 h; }; layout(binding = 1) buffer B { float16_t o[3]; };
      void main() { o[1] = h.y * float16_t(two) + h.x; }`;
    trial.compute(glsl('comp', text), [{ buffer: from }, { buffer: to }]);
    trial.readBuffer(to ?? 0);
    return [Uint16Array.of(1, 0x4700, 3)];
  }));

test.each([
  [/descriptor array `b` with no constant index/, 'layout(binding = 0) buffer B { int x; } b[1];', 'b[b[0].x].x = 1;'],
  [
    /signed and unsigned atomic/,
    'layout(binding = 0) buffer B { int s; uint u; };',
    'atomicMin(s, 1); atomicMin(u, 1);',
  ],
  [/64-bit float/, 'layout(binding = 0) buffer B { double d; };', 'd += 1;'],
  [
    /more than 4096 scalars/,
    'layout(binding = 0) buffer B { float a[5000]; };',
    'float c[5000] = a; a[0] = c[int(a[1])];',
  ],
  [/OpMemoryBarrier/, 'layout(binding = 0) buffer B { int x, y; };', 'x = 1; memoryBarrierBuffer(); atomicAdd(y, 1);'],
  [
    /16-bit floats/,
    '#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\nlayout(binding = 0) buffer B { float f; float16_t h; };',
    'h = float16_t(f);',
  ],
])('refused by name: %s', (reason, declarations, body) =>
  expectSkip(reason, (trial) => {
    trial.compute(glsl('comp', `${declarations}\nvoid main() { ${body} }`), [{ buffer: trial.buffer(ramp(5000)) }]);
  }),
);
