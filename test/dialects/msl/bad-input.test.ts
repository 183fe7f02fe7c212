import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../../../src/base/collections.js';
import { tokenize } from '../../../src/dialects/msl/tokens.js';
import { leavesOf } from '../../../src/interface/leaves.js';
import { legalizePipeline } from '../../../src/legalize/legalize.js';
import { failureOf, HEADER, read, stagesOf } from './support.js';

const ENTRY = '\nfragment void fs(In in [[stage_in]]) {}';
const failure = (text: string) => failureOf(() => leavesOf(read(text).entryPoints[0], 'inputs'));
const lines = (count: number, line: (index: number) => string) => range(count).map(line).join('\n');

describe('a mistake is named at its line', () => {
  it.each([
    ['struct In {\n float a\n float b; };', 'syntax:3 expected `;`, found `float`'],
    ['struct In { float a; }\nstruct Other { float b; };', 'syntax:1 expected `;` after the struct'],
    ['struct In { float a; }', 'syntax:1 expected `;` after the struct'],
    ['struct In {\n float a [[flat]; };', 'syntax:2 expected `]`, found `}`'],
    ['struct In { float a; };\nvoid f() { if (1) {', 'syntax:2 this `{` is never closed'],
    ['struct In { float a; }; }', 'syntax:1 `}` closes nothing'],
    ['struct In { float a; };\nvoid f() { @ }', 'syntax:2 stray "@"'],
    ['struct In {\n flaot a; };', 'syntax:2 unknown type `flaot`'],
    ['struct In {\n float a[COUNT]; };', 'syntax:2 cannot work out the constant `COUNT`'],
    ['struct In { float a [[color(1 - 2)]]; };', 'syntax:1 `1 - 2` is -1, which is negative'],
    ['struct In { float a [[color(1.5)]]; };', 'syntax:1 expected an integer constant, found `1.5`'],
    ['struct In { float a;\n int a; };', 'syntax:2 the member `a` is declared twice'],
    ['struct In {};\nstruct In {};', 'syntax:2 `In` is defined twice'],
    ['struct In { array<float, 2 a; };', 'syntax:1 expected `>`, found `;`'],
    ['constant int n = n + 1; struct In { float a[n]; };', 'syntax:1 `n` is defined by itself'],
    ['struct Base {}; struct In : Base {};', 'syntax:1 cannot work out the members of `In`, which has a base class'],
    ['struct In { In next; };', 'recursive-type:1 `In` contains itself'],
    [
      'struct Cell;\nstruct In { Cell c; };\nstruct Cell { array<In, 2> back; };',
      'recursive-type:2 `In` contains itself',
    ],
    ['typedef A In; typedef In A;', 'recursive-type:1 `In` contains itself'],
  ])('in %j', (text, expected) => expect(failure(text + ENTRY)).toBe(expected));

  it('in a record whose layout cannot be worked out', () => {
    expect(failure('struct R { Gone a; };\nkernel void k(device R* in [[buffer(22)]]) {}')).toBe(
      'syntax:1 unknown type `Gone`',
    );
  });
});

describe('input past a limit is refused', () => {
  const many = 5000;
  it.each([
    ['a billion elements', 'struct In { float a[1000000000]; };'],
    ['a billion billion', 'struct In { array<array<float4, 1000000000>, 1000000000> a; };'],
    [
      'structs that double',
      `struct S0 { float a; };${lines(40, (n) => `struct S${n + 1} { S${n} a, b; };`)} typedef S40 In;`,
    ],
    [
      'a chain of structs',
      `struct S0 { float a; };${lines(many, (n) => `struct S${n + 1} { S${n} a; };`)} typedef S${many} In;`,
    ],
    [
      'a chain of aliases',
      `using T0 = float;${lines(many, (n) => `using T${n + 1} = T${n};`)} struct In { T${many} a; };`,
    ],
    [
      'a chain of constants',
      `constant int c0 = 1;${lines(many, (n) => `constant int c${n + 1} = ((c${n}));`)} struct In { float a[c${many}]; };`,
    ],
    ['nested structs', `struct In {${'struct {'.repeat(many)} float a; ${'} a;'.repeat(many)} };`],
    ['nested namespaces', `${'namespace a {'.repeat(many)}${'}'.repeat(many)}`],
    ['nested arguments', `struct In { ${'array<'.repeat(many)}float${', 1>'.repeat(many)} a; };`],
    ['nested brackets', `struct In { float a[${'('.repeat(many)}1${')'.repeat(many)}]; };`],
    ['nested casts', `struct In { float a[${'int('.repeat(many)}1${')'.repeat(many)}]; };`],
    ['many dimensions', `struct In { float a${'[1]'.repeat(many)}; };`],
    ['an endless template', 'template <int N> struct T { T<N + 1> a; }; typedef T<0> In;'],
    [
      'templates that double',
      `template <int N> struct T0 { float a; };${lines(30, (n) => `template <int N> struct T${n + 1} { T${n}<2 * N> a; T${n}<2 * N + 1> b; };`)} typedef T30<0> In;`,
    ],
    ['imports in a ring', 'namespace a { using b::In; } namespace b { using a::In; } using a::In;'],
    ['macros that double', `#define M0 ;\n${lines(60, (n) => `#define M${n + 1} M${n} M${n}`)}\nM60`],
    ['macros that double nothing', `#define M0\n${lines(60, (n) => `#define M${n + 1} M${n} M${n}`)}\nM60`],
    ['a name that doubles', `#define P(x) x##x\n#define D(x) P(x)\n${'D('.repeat(40)}a${')'.repeat(40)}`],
    ['a string that doubles', `#define Q(x) #x\n#define S(x) Q(x)\n${'S('.repeat(40)}"a"${')'.repeat(40)}`],
    ['nested macro calls', `#define F(x) x\n${'F('.repeat(many)}${')'.repeat(many)}`],
  ])('%s', (_, text) => expect(failure(text + ENTRY)).toMatch(/^too-large:\d+ /));

  it('but 60 levels of structs, and any depth in a body, are read', () => {
    const structs = `struct S0 { float a; };${lines(60, (n) => `struct S${n + 1} { S${n} a; };`)} typedef S60 In;`;
    expect(failure(`${structs} void f() ${'{'.repeat(many)}${'}'.repeat(many)}${ENTRY}`)).toBe('no failure');
  });
});

const VALID = [
  `${HEADER}#define AT(n) [[user(locn##n)]]
  #if defined(AT) && 1
  enum Slot { A, B = 2 };
  #endif
  namespace n { template <typename T, int N = 2> struct Box { T items[N]; }; using Pair = Box<float2>; }
  typedef struct { int3 code; half w; } Cell;
  struct In { float3 p [[attribute(A)]]; n::Pair pair [[attribute(B)]]; };
  struct Out { float4 clip [[position, invariant]]; Cell cells AT(1) [2]; float2x2 m AT(7); };
  struct Paint { Cell cell [[color(0)]]; };
  vertex Out vs(In in [[stage_in]], constant Cell& c [[buffer(0)]], uint i [[vertex_id]]) { return {}; }
  [[fragment]] Paint fs(Out in [[stage_in]], array<texture2d<float>, 2> t [[texture(0)]]) { return {}; }`,
  `${HEADER}struct P { float2 a; float4 b; };  struct W { P p[2]; packed_float3 n; float w; };
  struct Q { float2 a; float2 b; };  struct alignas(16) R { array<Q, 2> p; float3 n; float w; };
  kernel void first(device W* out [[buffer(28)]]) {}
  kernel void second(const device R* in [[buffer(22)]], device Q* out [[buffer(28)]]) { out[0] = in[0].p[1]; }`,
];

it('a mutated shader is read and legalized, or refused with a diagnostic', async () => {
  const outcomes = new Set<string>();
  const mutation = fc.tuple(fc.constantFrom('drop', 'copy', 'swap', 'cut'), fc.nat(), fc.nat());
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...VALID),
      fc.array(mutation, { minLength: 1, maxLength: 3 }),
      async (text, mutations) => {
        let words = tokenize({ file: '', text }).map(
          (token) => (token.first ? '\n' : token.spaced ? ' ' : '') + token.text,
        );
        for (const [kind, first, second] of mutations) {
          const [at, other] = [first % words.length, words[second % words.length]];
          if (kind === 'cut') words = words.slice(0, at + 1);
          else words.splice(at, kind === 'copy' ? 0 : 1, ...(kind === 'drop' ? [''] : [other]));
        }
        try {
          await legalizePipeline(stagesOf(words.join('')), 'metal');
          outcomes.add('legal');
        } catch (error) {
          if (error.name !== 'ShaderError' && error.name !== 'LegalizeError' && error.name !== 'UserError') throw error;
          outcomes.add(error.name);
        }
      },
    ),
    { seed: 3, numRuns: 1500 },
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(['legal', 'ShaderError', 'LegalizeError']));
});
