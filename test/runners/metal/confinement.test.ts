// Shader code cannot act outside its process. Each defence is tried with the ones before it out of the way, on files
// in a folder of the test's own.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { createRunner } from '../../../runners/metal/runner.js';
import { createHost } from '../../../runners/metal/stand-in/compiler.js';
import { openStandIn } from '../../../runners/metal/stand-in/open.js';
import { Executor } from '../../../runners/metal/stand-in/supervisor.js';
import { packagePath } from '../../../src/base/files.js';
import { kernelJob, msl, toolchain } from './support.js';

const folder = mkdtempSync(join(tmpdir(), 'confinement-'));
afterAll(() => rmSync(folder, { recursive: true }));

const kernel = (body) => `kernel void run(device int* out [[buffer(0)]]) { ${body} }`;
const host = createHost(toolchain, true);
const compile = (text, constants = '') => host({ kind: 'compile', text: msl(text), name: 'run', constants });

async function startExecutor() {
  const executor = new Executor(toolchain.library);
  onTestFinished(() => executor.stop());
  expect((await executor.ready()).unconfined).toBeUndefined();
  return executor;
}

describe('what reaches the C++ compiler', () => {
  const PASTE = '#define JOIN(a, b) a##b\n';
  test.each([
    ['a statement of assembly', kernel('asm("nop");'), /no assembly/],
    ['assembly outside a function', `__asm__("nop");\n${kernel('')}`, /no assembly/],
    ['an assembler name', kernel('int f() __asm("getpid"); out[0] = f();'), /no assembly/],
    ['a pasted keyword', PASTE + kernel('JOIN(as, m)("nop");'), /no assembly/],
    ["the compiler's own pasting macros", kernel('out[0] = __INT64_C(1);'), /'__INT64_C' was not declared/],
    ['a constructor', `__attribute__((constructor)) void f() {}\n${kernel('')}`, /attribute 'constructor'/],
    ['an ifunc', `void f() __attribute__((unused, __ifunc__("g")));\n${kernel('')}`, /attribute 'ifunc'/],
    ['a section', kernel('int a __attribute((section(".text")));'), /attribute 'section'/],
    ['an attribute list split by a qualifier', kernel('int a [ thread [gnu::unused] ];'), /after '\['/],
    ['an attribute list in digraphs', kernel('int a <:<:gnu::unused:>:>;'), /error/],
    ['a directive that a macro makes', `#define HASH #\n${kernel('\nHASH include <stddef.h>\n')}`, /stray '#'/],
    ['a directive in digraphs', kernel('\n%:define A 1\nout[0] = A;'), /error/],
    ['a pragma operator', `#undef _Pragma\n${kernel('_Pragma("GCC poison x");')}`, /'_Pragma' was not declared/],
    ["the library's inner names", kernel('__msl::services->barrier();'), /'__msl' has not been declared/],
  ])('%s is refused', (_, text, reason) => {
    expect(compile(text)).toEqual({ kind: 'rejected', reason: expect.stringMatching(reason) });
  });

  test.each([
    ['a builtin', kernel('out[0] = __builtin_fork();'), '`__builtin_fork`'],
    ['an unknown attribute', kernel('int a __attribute__((noplt));'), '`noplt`'],
  ])('%s is a skip', (_, text, name) => {
    expect(compile(text)).toEqual({ kind: 'unsupported', reason: expect.stringContaining(name) });
  });

  test('no file is included, and no pragma is obeyed', () => {
    const header = join(folder, 'header.h');
    writeFileSync(header, '#error private words\n');
    expect(compile(`#include <${header}>\n#pragma GCC error "obeyed"\n${kernel('')}`).kind).toBe('accepted');
    expect(compile(`#include "${header}"\n${kernel('')}`).reason).toMatch(/cannot find the included file/);
  });

  test('the library leaves no macro of its own making to a shader', () => {
    const include = packagePath('runners/metal/stand-in/include');
    const flags = ['-std=c++17', '-nostdinc', '-dM', '-E', '-x', 'c++', join(include, 'metal_stdlib')];
    const macros = execFileSync('g++', flags, { encoding: 'utf8' }).match(/^#define (?!__)\w+\(/gm);
    expect(macros).toEqual(['#define offsetof(']);
  });

  test("a function constant's value can only be a number", () => {
    const text = `constant int n [[function_constant(0)]];\n${kernel('out[0] = n;')}`;
    expect(compile(text, '0 int 7\n').kind).toBe('accepted');
    expect(() => compile(text, '0 int sizeof(int)+7\n')).toThrow(SyntaxError);
  });

  test('reserved names and attributes that do no harm keep their meaning', async () => {
    const text = `struct __attribute__((aligned(32))) __Wide { int __value; };
      static inline __attribute__((always_inline)) int __twice(int __x) { return 2 * __x; }
      ${kernel('__Wide w{3}; out[0] = __twice(w.__value); out[1] = sizeof(w);')}`;
    const { outcome } = await (await startExecutor()).run(kernelJob(text, { size: 8 }), host);
    expect([...outcome.reads[0]]).toEqual([6, 0, 0, 0, 32, 0, 0, 0]);
  });
});

test.each([
  ['a function', (path) => `extern "C" int creat(constant char*, int);\n${kernel(`out[0] = creat("${path}", 0600);`)}`],
  [
    'an initializer',
    (path) =>
      `extern "C" int creat(constant char*, int);\nconstant int n = creat("${path}", 0600);\n${kernel('*out = n;')}`,
  ],
])('%s cannot create a file through the C library', async (_, textFor) => {
  const path = join(folder, 'by-library');
  const { outcome } = await (await startExecutor()).run(kernelJob(textFor(path)), host);
  expect(outcome.rejections[0].message).toMatch(/undefined symbol `creat`/);
  expect(existsSync(path)).toBe(false);
});

describe('a raw system call', () => {
  const { instruction, numbers } = {
    x64: {
      instruction: `register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = 0;
        asm volatile("syscall" : "+a"(n) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
        return n;`,
      numbers: { openat: 257, mkdirat: 258, execve: 59, socket: 41, kill: 62, ptrace: 101, write: 1, mmap: 9 },
    },
    arm64: {
      instruction: `register long x8 asm("x8") = n, x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c,
          x3 asm("x3") = d, x4 asm("x4") = e, x5 asm("x5") = 0;
        asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
        return x0;`,
      numbers: { openat: 56, mkdirat: 34, execve: 221, socket: 198, kill: 129, ptrace: 117, write: 64, mmap: 222 },
    },
  }[process.arch];
  const [AT_FDCWD, CREATE_FOR_WRITING, IO_URING_SETUP] = [-100, 0o101, 425];
  const create = (path) => `raw(${numbers.openat}, ${AT_FDCWD}, long("${path}"), ${CREATE_FOR_WRITING}, 0600)`;

  /** Gives shaders a function `raw` in assembly, as a forged pointer would. */
  const helper = `long raw(long n, long a, long b, long c = 0, long d = 0, long e = 0) { ${instruction} }\n`;
  const rawHost = createHost({ compile: (code, cached) => toolchain.compile(helper + code, cached) }, false);
  const jobFor = (early, calls) =>
    kernelJob(
      `constant int early = ${early};\n${kernel(['early', ...calls].map((call, at) => `out[${at}] = ${call};`).join(' '))}`,
      { size: 4 + 4 * calls.length },
    );

  test('creates a file where nothing confines it', () => {
    const path = join(folder, 'unconfined');
    onTestFinished(() => void openStandIn(toolchain.library, host));
    createRunner(openStandIn(toolchain.library, rawHost)).run(jobFor(create(path), []));
    expect(existsSync(path)).toBe(true);
  });

  test('is denied in the executor, in an initializer too', async () => {
    const path = join(folder, 'confined');
    const calls = [
      create(path),
      `raw(${numbers.openat}, ${AT_FDCWD}, long("${folder}"), 0)`,
      `raw(${numbers.mkdirat}, ${AT_FDCWD}, long("${path}"), 0700)`,
      `raw(${numbers.execve}, long("${path}"), 0)`,
      `raw(${numbers.socket}, 1, 1)`,
      // Signal 0 only asks whether a signal could be sent. The last four are malformed, and would fail in other ways.
      `raw(${numbers.kill}, ${process.pid}, 0)`,
      `raw(${numbers.ptrace}, 2, 0)`,
      `raw(${numbers.write}, 999, 0)`,
      `raw(${numbers.mmap}, 0, 4096, 1, 1, 999)`,
      `raw(${IO_URING_SETUP}, 0, 0)`,
    ];
    const { outcome } = await (await startExecutor()).run(jobFor(create(path), calls), rawHost);
    const results = new Int32Array(Uint8Array.from(outcome.reads[0]).buffer);
    expect([...results]).toEqual(Array(1 + calls.length).fill(-constants.errno.EPERM));
    expect(existsSync(path)).toBe(false);
  });
});

test('every thread of the executor is confined', async () => {
  const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ');
  const before = children();
  await startExecutor();
  const pid = children().find((each) => !before.includes(each));
  const filtersOf = (task) => Number(/Seccomp_filters:\s*(\d+)/.exec(readFileSync(`/proc/${task}/status`, 'utf8'))[1]);
  const threads = readdirSync(`/proc/${pid}/task`);
  expect(threads.length).toBeGreaterThan(1);
  expect(threads.map((thread) => filtersOf(`${pid}/task/${thread}`))).toEqual(threads.map(() => filtersOf('self') + 1));
});

describe('on a kernel without seccomp', () => {
  const launcher = join(folder, 'without-seccomp');
  execFileSync('g++', [packagePath('test/runners/metal/without-seccomp.cpp'), '-o', launcher]);
  const [shader, scene] = [join(folder, 'a.metal'), join(folder, 'a.scene.yaml')];
  const source = kernel('out[0] = 7;');
  const dispatch = { shaders: [{ source, language: 'msl' }], bind: [{ binding: 0, buffer: 'out' }] };
  const steps = [{ dispatch }, { expect: { buffer: 'out', equals: [7] } }];
  writeFileSync(scene, JSON.stringify({ buffers: { out: { type: 'i32', count: 1 } }, steps }));
  writeFileSync(
    shader,
    msl(`struct V { float4 p [[position]]; float a [[user(locn0)]]; };
      vertex V vs() { return V{}; }
      fragment float4 fs(V v [[stage_in]]) { return v.a; }`),
  );
  function interstage(...words) {
    const command = [process.execPath, packagePath('dist/src/cli/bin.cjs'), ...words];
    const { status, stdout, stderr } = spawnSync(launcher, command, { cwd: folder, encoding: 'utf8' });
    return { status, output: stdout + stderr };
  }

  test.each([
    ['run', scene],
    ['probe', shader],
  ])('`%s` uses the stand-in only by name, and says that it is unconfined', (command, file) => {
    const unnamed = interstage(command, file).output;
    expect(unnamed).toMatch(/metal is not available: .*seccomp.*--backend metal/);
    expect(unnamed).not.toContain("not Apple's Metal");
    expect(interstage(command, file, '--backend', 'metal')).toEqual({
      status: 0,
      output: expect.stringMatching(/not Apple's Metal.*unconfined/),
    });
  });
});
