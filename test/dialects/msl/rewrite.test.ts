import { describe, expect, it } from 'vitest';
import { describeLeaves, HEADER, legalized, read } from './support.js';

const one = async (text: string, options = {}) => (await legalized([HEADER + text], options))[0].slice(HEADER.length);
const refusal = (...texts: string[]) =>
  legalized(texts.map((text) => HEADER + text)).then(
    () => 'no refusal',
    (error) => error.diagnostics?.[0].message ?? Promise.reject(error),
  );

const PAINT = 'struct Ink { float4 rgba; };\nstruct Paint { Ink ink [[color(0)]]; };\n';

describe('wrapping', () => {
  it('keeps bodies and comments, and passes resources and built-ins through', async () => {
    const text = `struct Ink { float4 rgba; };
struct Paint {
    Ink ink [[color(1) /* the second target */]]; // wrapped
    float z [[depth(greater)]];
};
[[host_name("fs")]] fragment Paint fs(float4 at [[position]], // where
                  const device float* [[buffer(2)]], texture2d<float> t [[texture(0)]])
{ /* [[color(0)]] */ return Paint{{at}, 1}; } // done
`;
    expect(await one(text)).toBe(`struct Ink { float4 rgba; };
struct Paint {
    Ink ink /* the second target */; // wrapped
    float z;
};
static Paint fs_inner(float4 at, // where
                  const device float*, texture2d<float> t)
{ /* [[color(0)]] */ return Paint{{at}, 1}; } // done

struct fs_out
{
    float4 ink_rgba [[color(1)]];
    float z [[depth(greater)]];
};

[[host_name("fs")]] fragment fs_out fs(float4 at [[position]], const device float* unnamed [[buffer(2)]], texture2d<float> t [[texture(0)]])
{
    auto result = fs_inner(at, unnamed, t);
    fs_out outputs = {};
    outputs.ink_rgba = result.ink.rgba;
    outputs.z = result.z;
    return outputs;
}
`);
  });

  it('keeps CRLF, and qualifies names where the file does', async () => {
    const text = `#include <metal_stdlib>\n${PAINT.replace('float4', 'metal::float4')}fragment Paint fs() { return {}; }\n`;
    const [result] = await legalized([text.replaceAll('\n', '\r\n')]);
    expect(result).not.toMatch(/(?<!\r)\n/);
    expect(result).toContain('metal::float4 ink_rgba [[color(0)]];');
  });

  it('takes no name that the file uses', async () => {
    const result = await one(
      `${PAINT}void fs_inner(); struct fs_out {};\nfragment Paint fs(float4 result [[position]]) { return {}; }`,
    );
    expect(result).toContain('fragment fs_out_1 fs(');
    expect(result).toContain('auto result_1 = fs_inner_1(result);');
  });

  it('keeps the name that the API knows', async () => {
    const result = await one(`${PAINT}namespace n { fragment Paint fs() { return {}; } }`);
    expect(read(result).entryPoints.map(({ name }) => name)).toEqual(['n::fs']);
    const hosted = await one(`${PAINT}[[host_name("shown"), fragment]] auto fs() -> Paint { return {}; }`);
    expect(hosted).toContain('static auto fs_inner() -> Paint');
    expect(read(hosted).entryPoints.map(({ name }) => name)).toEqual(['shown']);
  });

  it('copies clip distances, and what a function constant leaves out only if it is there', async () => {
    const result = await one(`constant bool lit [[function_constant(0)]];
      struct Out { float4 p [[position, invariant]]; float d [[clip_distance]] [2]; float2 uv [[function_constant(lit)]] [1]; };
      vertex Out vs() { return {}; }`);
    expect(result).toContain('float4 p [[position, invariant]];\n    float d [[clip_distance]] [2];');
    expect(result).toMatch(/float2 uv_0 \[\[.*function_constant\(lit\)\]\];/);
    expect(result).toContain('if (lit) outputs.uv_0 = result.uv[0];');
    expect(result).toContain('outputs.d[i_] = result.d[i_];');
  });

  it('flips Y in a struct or a bare position', async () => {
    expect(await one('vertex float4 vs() { return 1; }', { flipY: true })).toContain('result.y = -result.y;');
    const result = await one('struct Out { float4 p [[position]]; };\nvertex Out vs() { return {}; }', { flipY: true });
    expect(result).toContain('struct Out { float4 p [[position]]; };');
    expect(result).toContain('result.p.y = -result.p.y;');
  });

  it('removes an attribute that is all of what a macro makes', async () => {
    const result = await one(
      '#define TARGET(n) [[color(n)]]\nstruct Paint { float4 c TARGET(0) [1]; };\nfragment Paint fs() { return {}; }',
    );
    expect(result).toContain('struct Paint { float4 c [1]; };');
  });
});

describe('an input struct', () => {
  const membersOf = async (struct: string) => {
    const [entryPoint] = read(HEADER + (await one(`${struct};\nfragment void fs(In in [[stage_in]]) {}`))).entryPoints;
    return entryPoint.inputs.map(({ type }) => `${type.name}: ${type.members.map(({ name }) => name)}`);
  };

  it.each([
    ['class In { public: float a[2]; }', 'a_0,a_1'],
    ['struct In { float a[2]; In(float b) {} In() {} }', 'a_0,a_1'],
    ['struct In { float a[2]; In(float b = 1, float c = 2) {} }', 'a_0,a_1'],
    ['struct In { uchar keypad[2]; }', 'keypad_0,keypad_1'],
    ['struct In { float a; char _m1_pad[12]; float4 b; }', 'a,b'],
  ])('is flattened: %s', async (struct, members) => expect(await membersOf(struct)).toEqual([`fs_in: ${members}`]));
});

describe('stale attributes', () => {
  it('go, and all others stay', async () => {
    const entry = 'fragment float4 fs(constant Old& old [[buffer(0)]]) { return old.a; }';
    const members = (a, b, c) => `struct Old { float4 a${a}; ${b}float b; float c${c}; };\n${entry}`;
    expect(
      await one(members(' [[color(0), id(0), index(1)]]', '[[flat]] [[user(b)]] ', ' [[flat, maybe_unused]]')),
    ).toBe(members(' [[id(0)]]', '', ' [[maybe_unused]]'));
  });

  it('go from a template that was IO', async () => {
    const result = await one(
      'template <int N> struct Paint { float4 c [[color(N)]] [2]; };\nfragment Paint<1> fs() { return {}; }',
    );
    expect(result).toContain('struct Paint { float4 c [2]; };');
    expect(result).toContain('float4 c_1 [[color(2)]];');
  });

  it('stay on a struct that another side still uses', async () => {
    const result = await one(`struct V { float4 p [[position]]; float4 c [[user(locn0)]]; };\n${PAINT}
      vertex V vs() { return {}; }\nfragment Paint fs(V in [[stage_in]]) { return {}; }`);
    expect(result).toContain('struct V { float4 p [[position]]; float4 c [[user(locn0)]]; };');
  });
});

const MESH = `struct V { float4 p [[position]]; float2 uv [[user(locn0)]] [2]; };
struct P { float4 tint [[user(locn3)]]; };
using Output = mesh<V, P, 3, 1, topology::triangle>;
`;

describe('a mesh function', () => {
  it('takes flat types, to which the old ones convert', async () => {
    const body = '{ threadgroup V v; out.set_vertex(0, v); out.set_primitive(0, P{1}); }';
    const result = await one(`${MESH}[[mesh]] void ms(Output out) ${body}`);
    expect(result).toContain(`[[mesh]] void ms(Output out) ${body}`);
    expect(result).toContain('using Output = mesh<V_flat, P_flat, 3, 1, topology::triangle>;');
    expect(result).toContain('operator V_flat() const threadgroup');
    expect(describeLeaves(read(result).entryPoints[0], 'outputs')).toEqual([
      'vertex.p vec4<f32> builtIn=position',
      'vertex.uv_0 vec2<f32> location=0 user=locn0',
      'vertex.uv_1 vec2<f32> location=1 user=locn1',
      'primitive.tint vec4<f32> location=3 rate=primitive user=locn3',
    ]);
  });
});

describe('what cannot be kept is refused by name', () => {
  it.each([
    [
      '#define FIELD(n) float4 n [[color(0)]] [1];\nstruct Paint { FIELD(c) };\nfragment Paint fs() { return {}; }',
      /`Paint::c`, since the macro `FIELD`/,
    ],
    [
      `${PAINT}#define ENTRY(n) fragment Paint n()\nENTRY(fs) { return {}; }`,
      /entry point `fs`, since the macro `ENTRY`/,
    ],
    [`${PAINT}fragment Paint fs();\nfragment Paint fs() { return {}; }`, /also declared with no body/],
    ['class In { float a[2]; };\nfragment void fs(In in [[stage_in]]) {}', /`In` has private members/],
    ['class S { float a; };\nstruct In { S s[2]; };\nfragment void fs(In in [[stage_in]]) {}', /`S` has private/],
    ['struct In { float a[2]; In(float b) {} };\nfragment void fs(In in [[stage_in]]) {}', /no default constructor/],
    ['struct In { const float a[2]; };\nfragment void fs(In in [[stage_in]]) {}', /`in.a\[0\]`: it is `const`/],
    [
      'struct In { float a[2]; interpolant<float, interpolation::perspective> b; };\nfragment void fs(In in [[stage_in]]) {}',
      /`in.b`: an `interpolant`/,
    ],
    [
      'struct In { float a [[attribute(0)]] [2]; };\nkernel void k(In in [[stage_in]]) { threadgroup float sum; }',
      /`threadgroup` variables/,
    ],
    [`${MESH}[[mesh]] void ms(Output out) { out.set_vertex(0, {1, {2, 3}}); }`, /`set_vertex` is given a braced list/],
  ])('%#', async (text, reason) => expect(await refusal(text)).toMatch(reason));

  const writer = 'struct P { float4 a; float4 b; };\nkernel void k(device P* out [[buffer(28)]]) {}';
  it.each([
    [
      'struct P { float2 a; float2 b; };\nkernel void k(device P* in [[buffer(22)]], device P* out [[buffer(28)]]) { device P& p = in[0]; }',
      /`P` is also used as plain data/,
    ],
    [
      'struct P { float2 a; float2 b; };\nkernel void k(device P* in [[buffer(22)]]) { device P* p = in; P q = {1, 2}; }',
      /`P` is also used as plain data/,
    ],
    [
      '#define BOTH float2 a; float2 b;\nstruct P { BOTH };\nkernel void k(device P* in [[buffer(22)]]) {}',
      /the macro `BOTH`/,
    ],
  ])('in a record %#', async (reader, reason) => expect(await refusal(writer, reader)).toMatch(reason));
});
