import { test } from 'vitest';
import { target } from '../../runners/conformance/sketch.js';
import { COVER, cover, expectReads, expectSkip, f32, glsl, i32, ramp, type Trial, u8, useRunners } from './harness.js';

useRunners();

const fragment = (body: string, declarations = '', more = {}) =>
  glsl('frag', `${declarations}\nlayout(location = 0) out vec4 c;\nvoid main() { ${body} }`, more);
const depthOf = (image: number) => ({ image, mipLevel: 0, depthCompare: 'always', depthWrite: true }) as const;
const POINTS = { primitive: { topology: 'point-list', frontFace: 'ccw', cullMode: 'none' }, count: 1 } as const;

test('Y points down, and facing and derivatives follow the image', () =>
  expectReads((trial) => {
    const image = trial.image('rgba32float', [1, 2]);
    const vertex = glsl('vert', `layout(location = 3) out float y; void main() { ${COVER} y = gl_Position.y; }`);
    trial.render(
      [
        vertex,
        fragment(
          'c = vec4(y, dFdy(y), gl_FrontFacing, gl_FragCoord.y + gl_FragCoord.z);',
          'layout(location = 3) in float y;',
        ),
      ],
      image,
    );
    trial.read(image);
    return [f32(-0.5, 1, 0, 1, 0.5, 1, 0, 2)];
  }));

test('flat, linear and perspective interpolation differ', () =>
  expectReads((trial) => {
    const image = trial.image('rgba8unorm', [1, 1]);
    const varyings = (way: string) =>
      `layout(location = 1) flat ${way} float f; layout(location = 4) noperspective ${way} float l;
      layout(location = 6) ${way} float p; layout(location = 9) flat ${way} int i;`;
    // The pixel weighs the vertices 1/2, 1/4 and 1/4, and the first lies twice as far as the others.
    const body = `${COVER} bool first = gl_VertexIndex == 0; gl_Position *= first ? 2 : 1; f = l = p = first ? 120 : 0; i = gl_VertexIndex - 7;`;
    trial.render(
      [
        glsl('vert', `${varyings('out')} void main() { ${body} }`),
        fragment('c = vec4(f, l, p, -i) / 255;', varyings('in')),
      ],
      image,
    );
    trial.read(image);
    return [u8(120, 60, 40, 7)];
  }));

test('a fan keeps its winding and its provoking vertices', () =>
  expectReads((trial) => {
    const [plain, indexed] = [trial.image('r8unorm', [2, 1]), trial.image('r8unorm', [2, 1])];
    const text = `layout(location = 0) flat out int n;
      const vec2 corners[] = vec2[](vec2(0, -3), vec2(-3, 1), vec2(0, 1), vec2(3, 1));
      void main() { n = gl_VertexIndex; gl_Position = vec4(corners[n - 10], 0, 1); }`;
    const shaders = [glsl('vert', text), fragment('c = vec4(n / 255.0);', 'layout(location = 0) flat in int n;')];
    const fan = { primitive: { topology: 'triangle-fan', frontFace: 'ccw', cullMode: 'back' }, count: 4 } as const;
    const indices = { buffer: trial.buffer(Uint16Array.of(0, 2, 3, 0, 1)), format: 'uint16', baseVertex: 10 } as const;
    trial.render(shaders, plain, [], { ...fan, first: 10 });
    trial.render(shaders, indexed, [], { ...fan, first: 1, indices });
    trial.read(plain);
    trial.read(indexed);
    return [u8(11, 12), u8(10, 13)];
  }));

function resolved(trial: Trial, shaders: Parameters<Trial['render']>[0]) {
  const [samples, resolve] = [trial.image('r8unorm', [1, 1], { samples: 4 }), trial.image('r8unorm', [1, 1])];
  trial.render(shaders, samples, [], { targets: [target(samples, { resolve })] });
  trial.read(resolve);
}

test('centroid stays inside the triangle, and sample runs for each sample', () =>
  expectReads((trial) => {
    // It covers the pixel's left quarter, and so one sample of the four, at x = -0.75.
    const sliver =
      'gl_Position = vec4(gl_VertexIndex == 0 ? -9 : -0.5, (gl_VertexIndex - 1.25) * 40, 0, 1); if (gl_VertexIndex == 0) gl_Position.y = 0;';
    for (const [qualifier, position] of [
      ['', sliver],
      ['centroid', sliver],
      ['', COVER],
      ['sample', COVER],
    ]) {
      const vertex = glsl('vert', `layout(location = 2) out float x; void main() { ${position} x = gl_Position.x; }`);
      resolved(trial, [
        vertex,
        fragment('c = vec4(x < -0.5 ? 200.0 / 255 : 0);', `layout(location = 2) ${qualifier} in float x;`),
      ]);
    }
    return [u8(0), u8(50), u8(0), u8(50)];
  }));

test('the sample mask is read and written', () =>
  expectReads((trial) => {
    resolved(trial, [cover, fragment('c = vec4(200.0 / 255); gl_SampleMask[0] = gl_SampleMaskIn[0] & 11;')]);
    return [u8(150)];
  }));

test('dual-source outputs keep their indices', () =>
  expectReads((trial) => {
    const image = trial.filled('r8unorm', [1, 1], u8(200));
    const text = `layout(location = 0, index = 1) out vec4 second; layout(location = 0, index = 0) out vec4 first;
      void main() { second = vec4(0.25); first = vec4(3.0 / 255); }`;
    const component = { operation: 'add', srcFactor: 'one', dstFactor: 'src1' };
    trial.render([cover, glsl('frag', text)], image, [], {
      targets: [target(image, { blend: { color: component, alpha: component } })],
    });
    trial.read(image);
    return [u8(53)];
  }));

test.each(['vulkan1.1', 'vulkan1.3'])(
  'discard ends all writes, and demote keeps derivatives, in %s',
  (targetEnvironment) =>
    expectReads((trial) => {
      const [killed, demoted] = [trial.filled('r8unorm', [2, 1], u8(9, 9)), trial.filled('r8unorm', [2, 1], u8(9, 9))];
      const buffer = trial.buffer(i32(0));
      const declarations = `layout(binding = 0) buffer B { int count; };
      float check(float x) { if (x > 1) discard; return x; }`;
      trial.render(
        [
          cover,
          fragment('c = vec4(check(gl_FragCoord.x) * 2); atomicAdd(count, 1);', declarations, { targetEnvironment }),
        ],
        killed,
        [{ buffer }],
      );
      const demote = 'float x = gl_FragCoord.x; if (x < 1) demote; c = vec4(dFdx(x * 7) / 255);';
      trial.render(
        [cover, fragment(demote, '#extension GL_EXT_demote_to_helper_invocation : require', { targetEnvironment })],
        demoted,
      );
      trial.read(killed);
      trial.read(demoted);
      trial.readBuffer(buffer);
      return [u8(255, 9), u8(9, 7), i32(1)];
    }),
);

test('discard leaves its neighbours their derivatives', () =>
  expectReads(
    (trial) => {
      const image = trial.image('r8unorm', [2, 1]);
      trial.render(
        [cover, fragment('if (gl_FragCoord.x < 1) discard; c = vec4(dFdx(gl_FragCoord.x * 7) / 255);')],
        image,
      );
      trial.read(image);
      return [u8(0, 7)];
    },
    ['dawn'],
  ));

test('discard keeps an invocation out of a loop that would never end', () =>
  expectReads((trial) => {
    const image = trial.image('r8unorm', [2, 1]);
    const body =
      'int step = int(gl_FragCoord.x), n = 0; if (step == 0) discard; while (n < 6) n += step; c = vec4(n / 255.0);';
    trial.render([cover, fragment(body)], image);
    trial.read(image);
    return [u8(0, 6)];
  }));

test('depth is written where there is a depth image, and dropped where there is none', () =>
  expectReads((trial) => {
    const [image, depth] = [trial.image('r8unorm', [1, 1]), trial.image('depth32float', [1, 1])];
    const shaders = [
      cover,
      fragment('c = vec4(1); gl_FragDepth = 0.75;', 'layout(depth_greater) out float gl_FragDepth;'),
    ];
    trial.render(shaders, image);
    trial.read(image);
    trial.render(shaders, image, [], { depthStencil: depthOf(depth) });
    trial.read(depth, 0, 'depth');
    return [u8(255), f32(0.75)];
  }));

test('a point size is harmless on triangles, and where it is 1', () =>
  expectReads((trial) => {
    const image = trial.image('r8unorm', [3, 1]);
    trial.render([glsl('vert', `void main() { ${COVER} gl_PointSize = 5; }`), fragment('c = vec4(0.2);')], image);
    trial.render(
      [glsl('vert', 'void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; }'), fragment('c = vec4(1);')],
      image,
      [],
      POINTS,
    );
    trial.read(image);
    return [u8(51, 255, 51)];
  }));

test('clip distances clip, an invariant position is taken, and primitives are numbered', () =>
  expectReads((trial) => {
    const image = trial.image('r8unorm', [2, 1]);
    const vertex = `invariant gl_Position; out float gl_ClipDistance[2];
      void main() { int n = gl_VertexIndex % 3; gl_Position = vec4((n & 1) * 4 - 1, (n & 2) * 2 - 1, 0, 1);
        gl_ClipDistance[0] = 1; gl_ClipDistance[1] = gl_Position.x; }`;
    trial.render([glsl('vert', vertex), fragment('c = vec4((gl_PrimitiveID + 5) / 255.0);')], image, [], { count: 6 });
    trial.read(image);
    return [u8(0, 6)];
  }));

test('a vertex stage reads a buffer that is not declared read-only, beside a fragment stage in WGSL', () =>
  expectReads((trial) => {
    const image = trial.image('rg32float', [1, 1]);
    const vertex = glsl(
      'vert',
      `layout(binding = 1) buffer B { float a[]; }; layout(location = 0) flat out float v; void main() { ${COVER} v = a[gl_InstanceIndex]; }`,
    );
    const content = `@group(0) @binding(0) var<uniform> u: vec4f;
      @fragment fn main(@location(0) @interpolate(flat) v: f32) -> @location(0) vec4f { return vec4f(v, u.y, 0, 0); }`;
    const descriptors = [{ buffer: trial.buffer(f32(0, 70, 0, 0)) }, { buffer: trial.buffer(ramp(8)) }];
    trial.render([vertex, { file: 'test.wgsl', content }], image, descriptors, { firstInstance: 5 });
    trial.read(image);
    return [f32(5, 70)];
  }));

test('one module’s entry points are translated apart, with their initializers', () =>
  expectReads((trial) => {
    const content = `OpCapability Shader
      OpCapability Float64
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %red "red" %color
      OpEntryPoint Fragment %wide "wide" %color
      OpExecutionMode %red OriginUpperLeft
      OpExecutionMode %wide OriginUpperLeft
      OpDecorate %color Location 0
      %void = OpTypeVoid
      %float = OpTypeFloat 32
      %double = OpTypeFloat 64
      %function = OpTypeFunction %void
      %output = OpTypePointer Output %float
      %seven = OpConstant %float 7
      %nine = OpConstant %double 9
      %color = OpVariable %output Output %seven
      %wide = OpFunction %void None %function
      %1 = OpLabel
      %2 = OpFConvert %float %nine
      OpStore %color %2
      OpReturn
      OpFunctionEnd
      %red = OpFunction %void None %function
      %3 = OpLabel
      %4 = OpLoad %float %color
      %5 = OpFAdd %float %4 %4
      OpStore %color %5
      OpReturn
      OpFunctionEnd`;
    const image = trial.image('r32float', [1, 1]);
    trial.render([cover, { file: 'test.spvasm', content, entryPoint: 'red' }], image);
    trial.read(image);
    return [f32(14)];
  }));

const plain = fragment('c = vec4(1);');

test.each<[RegExp, (trial: Trial, image: number) => void]>([
  [
    /PointSize/,
    (trial, image) =>
      trial.render([glsl('vert', `void main() { ${COVER} gl_PointSize = 2; }`), plain], image, [], POINTS),
  ],
  [
    /built-in CullDistance/,
    (trial, image) => trial.render([glsl('vert', `void main() { ${COVER} gl_CullDistance[0] = 1; }`), plain], image),
  ],
  [
    /built-in BaseVertex/,
    (trial, image) => trial.render([glsl('vert', 'void main() { gl_Position = vec4(gl_BaseVertex); }'), plain], image),
  ],
  [/built-in PointCoord/, (trial, image) => trial.render([cover, fragment('c = gl_PointCoord.xyxy;')], image)],
  [
    /FragCoord in a shader that runs for each sample/,
    (trial) => resolved(trial, [cover, fragment('c = gl_FragCoord * gl_SampleID;')]),
  ],
  [
    /EarlyFragmentTests/,
    (trial, image) => {
      const depthStencil = depthOf(trial.image('depth32float'));
      trial.render([cover, fragment('discard;', 'layout(early_fragment_tests) in;')], image, [], { depthStencil });
    },
  ],
  [
    /InterpolateAtOffset/,
    (trial, image) => {
      const vertex = glsl('vert', `layout(location = 0) out vec4 v; void main() { ${COVER} v = vec4(1); }`);
      trial.render(
        [vertex, fragment('c = interpolateAtOffset(v, vec2(0.25));', 'layout(location = 0) in vec4 v;')],
        image,
      );
    },
  ],
  [
    /vertex stage writes no buffer/,
    (trial, image) => {
      const vertex = glsl('vert', `layout(binding = 0) buffer B { int x; }; void main() { ${COVER} x = 1; }`);
      trial.render([vertex, plain], image, [{ buffer: trial.buffer(i32(0)) }]);
    },
  ],
])('refused by name: %s', (reason, build) => expectSkip(reason, (trial) => build(trial, trial.image('r8unorm'))));
