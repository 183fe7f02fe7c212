// What MSL forbids and C++ does not. Each case has a hole, `@`: one filling is refused, and the other compiles.
import { describe, expect, test } from 'vitest';
import { createHost } from '../../../runners/metal/stand-in/compiler.js';
import { drawJob, kernelJob, msl, runner, toolchain } from './support.js';

const PARAMETERS = 'device uint* b [[buffer(0)]], constant uint* c [[buffer(1)]], device Data* d [[buffer(2)]]';
const sourceOf = (declarations, body) =>
  msl(`struct Data { uint n; uint2 v; uint a[2]; float2x2 m; array<uint, 2> list; };
    ${declarations}
    kernel void run(${PARAMETERS}) { ${body} }`);
const judge = (text, compiler) => createHost(compiler, true)({ kind: 'compile', text, name: null, constants: '' });
/** Takes any C++, so that a refusal is one of ours. */
const LENIENT = { compile: () => ({ module: new Uint8Array() }) };

/** Each case is declarations, a kernel's body, the forbidden filling and the sound one. */
function refuses(kind, reason, cases) {
  describe(kind, () => {
    test.each(cases)('%s %s', (declarations, body, forbidden) => {
      expect(judge(sourceOf(declarations, body).replaceAll('@', forbidden), LENIENT)).toEqual({
        kind: 'rejected',
        reason: expect.stringMatching(new RegExp(`^program_source:\\d+: error: .*${reason}`)),
      });
    });
    test.each(cases)('and not its sound twin: %s %s', (declarations, body, _, sound) => {
      expect(judge(sourceOf(declarations, body).replaceAll('@', sound), LENIENT)).toEqual({ kind: 'accepted' });
    });
  });
}

refuses('a part of C++ that MSL lacks', 'not supported', [
  ['#define JUMP @', 'JUMP; end: b[0] = 1;', 'goto end', 'uint goto_count'],
  ['struct A { @ uint one() { return 1; } };', '', 'virtual', 'inline'],
  ['typedef long @ Wide;', '', 'long', 'int'],
  ['#define L long', 'L unsigned @ a;', 'L', 'int'],
  ['', '@ int a = 0;', 'register', 'const'],
  ['', '@ int a = 0;', 'thread_local', 'thread'],
  ['', 'thread int* p = @;', 'new int', 'nullptr'],
  ['struct A { A(int) = delete; };', 'thread int* p; @ p;', 'delete', '(void)'],
  ['void f() noexcept(true) {}', 'bool a = @(f());', 'noexcept', 'sizeof'],
  ['', '@ { b[0] = 1; }', 'try', ''],
  ['', 'auto f = @;', '[&](uint n) { return n; }', 'b[0]'],
]);

refuses('a reserved name', "'(main|std)'", [
  ['void @() {}', '', 'main', 'main0'],
  ['', '@::initializer_list<int> a;', 'std', 'metal'],
]);

refuses('a variable outside a function', 'program scope variable must reside in constant', [
  ['@ uint n = 0;', '', 'static', 'constant'],
  ['@ uint n = 0;', '', 'constexpr', 'constexpr constant'],
  ['@ uint n[2] = {};', '', 'threadgroup', 'constant'],
  ['namespace a { namespace b { @ Data n{}; } }', '', 'const', 'constant'],
  ['typedef @ float2 T; T n(1, 2);', '', '', 'constant'],
  ['constant uint n = 0; constant uint* @ p = &n;', '', '', 'constant'],
  ['struct { uint a; } @ n = {};', '', '', 'constant'],
  ['struct A { static @ uint n; };', '', '', 'constant'],
  ['template <class T> @ T n = 1;', '', '', 'constant'],
  ['constexpr @ s(filter::linear);', '', 'Data', 'sampler'],
]);

refuses('a static local', 'cannot be declared static', [
  ['', 'for (;;) { if (b[0]) { uint @ n = 1; } }', 'static', 'const'],
  ['template <class T> T f() { @ T n; return n; }', '', 'static', ''],
  ['struct A { static uint f() { @ const uint n = 1; return n; } };', '', 'static', ''],
  ['', 'switch (b[0]) { case 1: @ uint n; }', 'static', ''],
]);

refuses('an object in an address space that cannot hold it', 'address space', [
  ['', '@ uint n = 1;', 'device', 'thread'],
  ['', '@ uint n[2] = {};', 'constant', 'const'],
  ['void f(@ uint n) {}', '', 'device', 'thread'],
  ['struct A { @ uint n; };', '', 'device', ''],
  ['@ void f() { threadgroup uint n; }', '', 'fragment', 'kernel'],
]);

refuses('a pointer or reference with no address space', 'must have explicit address space', [
  ['void f(const @ Data& r) {}', '', '', 'thread'],
  ['void f(@ uint*);', '', '', 'device'],
  ['void f(@ uint (&r)[2]) {}', '', '', 'thread'],
  ['void f(device uint* @ * p) {}', '', '', 'thread'],
  ['typedef @ uint* P;', '', '', 'device'],
  ['using P = @ uint*;', '', '', 'device'],
  ['typedef @ uint U; void f(U* p) {}', '', '', 'device'],
  ['struct A { @ uint* p; };', '', '', 'device'],
  ['struct A { uint n; @ uint& f() { return n; } };', '', '', 'thread'],
  ['auto f(device uint* p) -> @ uint* { return p; }', '', '', 'device'],
  ['template <class T> void f(@ T* p) {}', 'f(b);', '', 'device'],
  ['template <class T> struct A { T* p; };', 'A<@ uint> a;', '', 'device'],
  ['template <class T> using P = @ T*;', 'P<uint> p = b;', '', 'device'],
  ['', 'uint n = 2, m = n * n; @ uint* p = &m;', '', 'thread'],
  ['', '@ uint n, &r = n;', '', 'thread'],
  ['', '*(@ float*)b = 1;', '', 'device'],
  ['', 'b[0] = *reinterpret_cast<@ int*>(b);', '', 'device'],
  ['', 'array<@ uint*, 2> a;', '', 'device'],
]);

const PUT = 'void put(@ uint& r) { r = 1; }';
refuses('the wrong address space', 'address space', [
  ...[
    ['', '@ uint* p = b + 2 * c[0];'],
    ['', '@ uint* p; p = &d[1].a[1];'],
    ['', '@ uint* p(d->a);'],
    ['', '@ uint& r{*b++};'],
    ['', '@ uint* p[2] = {nullptr, b};'],
    ['', '@ uint* p = b[0] ? b : &d->n;'],
    ['', 'auto p = b; auto& r = p[0]; @ uint* q = &r;'],
    ['', 'for (@ uint& r : d->a) r = 1;'],
    ['', '@ float2& r = d->m[0];'],
    ['', '*(@ float*)b = 1;'],
    ['', 'reinterpret_cast<@ float&>(b[0]) = 1;'],
    ['typedef @ uint* P;', 'P p = P(b);'],
    ['#define OUT(T) @ T&\nvoid put(OUT(uint) r) {}', 'put(*b);'],
    [PUT, 'put((*d).list[1]);'],
    [`namespace n { ${PUT} }`, 'n::put(d->n);'],
    [`${PUT} device uint& at(device uint* p) { return *p; }`, 'put(at(b));'],
    [`${PUT} template <class T> void pass(T p) { put(*p); }`, 'pass(b);'],
    [`${PUT} template <class T> T same(T p) { return p; }`, 'put(same(b)[0]);'],
    [`${PUT} void put(threadgroup uint& r) { r = 1; }`, 'put(b[0]);'],
    ['template <class T> void store(@ T& r) {}', 'store(d->v);'],
    ['uint get(const @ Data& r) { return r.n; }', 'b[0] = 1 + get(d[0]);'],
    ['template <class T> T get(const @ T& r) { return r; }', 'get(b[0]);'],
    ['@ uint* f(device uint* p) { return p; }', ''],
    ['@ uint& f(device Data& r) { return r.n; }', ''],
    ['struct A { uint n; @ uint* p; };', 'A a = {1, b};'],
    ['struct A { @ uint* p; };', 'A a; a.p = b;'],
    ['struct A { @ uint* p; };', 'A a{.p = b};'],
    [`${PUT} struct A { device uint* p; void f() { put(p[0]); } };`, ''],
    [`${PUT} struct A { uint n; void f() device; }; void A::f() device { put(this->n); }`, ''],
    ['struct A { A(@ uint* p) {} };', 'A a(b);'],
    ['struct A { @ uint* p; A(device uint* p) : p(p) {} };', ''],
    ['struct A { void f(@ uint* p) {} };', 'A().f(b);'],
    ['struct A { void f() @ {} };', '((device A*)b)->f();'],
    ['struct A { void operator()(@ uint* p) {} };', 'A a; a(b);'],
    ['template <class T> struct A { T p; };', 'A<device uint*> a; @ uint* p = a.p;'],
  ].map((texts) => [...texts, 'thread', 'device']),
  ['void f(const @ uint* p) {}', 'f(c);', 'device', 'constant'],
  ['void f(const @ uint& r) {}', 'f(b[0] + 1);', 'device', 'thread'],
  [PUT, 'threadgroup uint n[2]; put(n[0]);', 'thread', 'threadgroup'],
  [PUT, '{ uint b[1]; put(b[0]); }', 'device', 'thread'],
  ['', '@ atomic_uint n; atomic_store_explicit(&n, 1, memory_order_relaxed);', 'thread', 'threadgroup'],
  ['', '@ float whole; modf(1.5f, whole);', 'threadgroup', 'thread'],
]);

test('what only looks like the wrong address space compiles', () => {
  const declarations = `
    float widen(const thread float& r) { return r; }
    uint abs(thread Data& r) { return r.n; }
    struct Holder { device uint& r; };
    void put(device uint& r) {}
    void advance(device uint*& p, device uint* (&all)[2]) {}
    template <class T> struct Pick { typedef thread uint* Type; };
    template <> struct Pick<float> { typedef device uint* Type; };
    template <int N> uint count(device uint* p) { return *p + count<N - 1>(p); }
    template <> uint count<0>(device uint* p) { return 0; }`;
  const body = `widen(b[0]); abs(b[0]); Holder h{b[0]}; put(h.r); Pick<float>::Type p = b; count<3>(b);
    uint n = 1, m = 2; n * m; bool within = n < m && m > (n); Data copy = d[0]; d[1] = copy;`;
  expect(judge(sourceOf(declarations, body), toolchain)).toEqual({ kind: 'accepted' });
});

test('a template that never stops growing is left to the C++ compiler', () => {
  const endless = 'template <class T> struct A { A<A<T>> a; A<thread T*> b; };';
  expect(judge(sourceOf(endless, 'A<int> a;'), LENIENT)).toEqual({ kind: 'accepted' });
});

describe('what Metal leaves undefined fails a scene, and meets no `rejected`', () => {
  const failure = (pattern) => [{ command: null, message: expect.stringMatching(pattern) }];
  const points = (member, statement) =>
    runner.run(
      drawJob(
        `struct V { float4 p [[position]]; ${member} };
        vertex V vs() { V v; v.p = float4(0, 0, 0, 1); ${statement} return v; }
        fragment float4 fs() { return 1; }`,
        { primitive: { topology: 'point-list', frontFace: 'ccw', cullMode: 'none' } },
      ),
    ).rejections;

  test('the size of a point', () => {
    expect(points('', '')).toEqual(failure(/no \[\[point_size]]/));
    expect(points('float size [[point_size]];', '')).toEqual(failure(/never written/));
    expect(points('float size [[point_size]];', 'v.size = 1;')).toEqual([]);
  });

  test('the result of a function that returns nothing', () => {
    const text = 'int f(int n) { if (n) return 1; }\nkernel void run(device int* out [[buffer(0)]]) { f(*out); }';
    expect(runner.run(kernelJob(text)).rejections).toEqual(failure(/behaviour is undefined/));
  });
});
