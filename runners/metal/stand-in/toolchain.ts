// Builds the stand-in's library, its precompiled header and each shader with the system's C++ compiler.
// Every product is written under a name of its own and then renamed, so any number of processes can share the cache.
import { execFile, spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, Unsupported } from '../../../src/base/errors.js';
import { MEBIBYTE, packagePath, writeAtomically } from '../../../src/base/files.js';

export const INCLUDE = packagePath('runners', 'metal', 'stand-in', 'include');
const NATIVE = packagePath('runners', 'metal', 'stand-in', 'native');

const COMMON_FLAGS = ['-fPIC', '-pipe', '-fvisibility=hidden', '-fno-strict-aliasing', '-ffp-contract=off'];
// Fortified `longjmp` refuses to change stacks, which is how shader threads take turns.
const LIBRARY_FLAGS = [...COMMON_FLAGS, '-std=c++20', '-O1', '-U_FORTIFY_SOURCE', '-fcf-protection=none', '-shared'];
const SHADER_FLAGS = [
  ...COMMON_FLAGS,
  ...['-std=c++17', '-O0', '-nostdinc', '-fpermissive', '-Wno-narrowing', '-fsigned-char', '-fwrapv'],
  ...[
    '-fno-diagnostics-show-caret',
    '-fno-exceptions',
    '-fno-rtti',
    '-fno-threadsafe-statics',
    '-fno-asynchronous-unwind-tables',
    '-fno-stack-protector',
  ],
  // A variable that is read before it is written gives the same wrong value every time.
  // One that is returned gets that value only if it is not built in its caller's place.
  ...['-ftrivial-auto-var-init=pattern', '-fno-elide-constructors'],
  // A function that ends without the value that it should return stops the shader.
  ...['-fsanitize=return', '-fsanitize-undefined-trap-on-error'],
];

/** What native/loader.cpp expects. An older linker has no packed relocations, and ignores the option. */
const MODULE_FLAGS = ['-shared', '-nostdlib', '-Wl,-e,interstage_module', '-Wl,-z,nopack-relative-relocs'];

/** `-fpermissive` is there for a member that bears its type's name, which MSL allows. All else that it excuses is an error. */
const EXCUSED = /warning: (?!.*changes meaning)(.*) \[-fpermissive\]$/gm;

/**
 * To set that pattern, g++ 12 also clears the padding of a struct that is built from braces. Where the padding follows
 * a long array, it clears bytes of the array. Code that may build such a struct goes without the pattern.
 */
function paddingFlags(code: string): string[] {
  const structs = Array.from(code.matchAll(/\bstruct\s+(\w+)\s*\{([^{}]*)\}/g));
  if (!structs.some(([, , members = '']) => /\w\s*\[\s*\w+\s*\]|rray\s*</.test(members))) return [];
  const names = ['return', ...structs.map(([, name]) => name)].join('|');
  const isBuilt = new RegExp(`(?<!\\bstruct\\s+)\\b(${names})\\b[\\s\\w=]*\\{\\s*[^\\s}]`).test(code);
  return isBuilt ? ['-ftrivial-auto-var-init=uninitialized'] : [];
}

const ADVICE = 'install g++ 12 or later (on Debian or Ubuntu: `apt install g++`), or name one in CXX';

function findCompiler(): string {
  const names = process.env.CXX ? [process.env.CXX] : ['g++', 'c++'];
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Unsupported(`the Metal stand-in needs a C++ compiler and found no ${names[0]}: ${ADVICE}`);
  return found;
}

export function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).sort();
}

function digest(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 32);
}

const draftOf = (path: string): string => `${path}.${randomUUID()}.tmp`;

export type Compiled = { readonly module: Uint8Array } | { readonly errors: string };

export class Toolchain {
  readonly #compiler = findCompiler();
  // Messages in English, which is what compiler.ts reads.
  readonly #environment = { ...process.env, LC_ALL: 'C' };
  readonly #folder: string;
  readonly #prelude: string;
  readonly library: string;

  constructor(cacheDirectory: string) {
    const { size, mtimeMs } = statSync(this.#compiler);
    const identity = JSON.stringify([
      realpathSync(this.#compiler),
      size,
      mtimeMs,
      process.arch,
      LIBRARY_FLAGS,
      SHADER_FLAGS,
      MODULE_FLAGS,
    ]);
    const sources = [...filesIn(INCLUDE), ...filesIn(NATIVE)].map((path) => readFileSync(path));
    this.#folder = resolve(cacheDirectory, 'metal-stand-in', digest(identity, ...sources));
    this.#prelude = join(this.#folder, 'prelude.h');
    this.library = join(this.#folder, 'libstand-in.so');
  }

  /** Builds what the cache lacks. */
  async prepare(): Promise<void> {
    if (!existsSync(this.#prelude)) writeAtomically(this.#prelude, '#include <metal_stdlib>\n');
    // As one translation unit, so that the C++ library's headers are read once.
    const units = filesIn(NATIVE).filter((path) => path.endsWith('.cpp'));
    await Promise.all([
      this.#build(this.library, [
        ...LIBRARY_FLAGS,
        ...units.flatMap((unit) => ['-include', unit]),
        '-x',
        'c++',
        '/dev/null',
      ]),
      this.#build(`${this.#prelude}.gch`, [...SHADER_FLAGS, '-I', INCLUDE, '-x', 'c++-header', this.#prelude]),
    ]);
  }

  async #build(product: string, flags: readonly string[]): Promise<void> {
    if (existsSync(product)) return;
    const draft = draftOf(product);
    try {
      await promisify(execFile)(this.#compiler, [...flags, '-o', draft], {
        env: this.#environment,
        maxBuffer: 64 * MEBIBYTE,
      });
      renameSync(draft, product);
    } catch (error) {
      const cause = /^.*error.*$/m.exec(messageOf(error).replace(/^Command failed.*/, ''))?.[0] ?? 'it failed';
      throw new Unsupported(`${this.#compiler} cannot build the Metal stand-in; ${ADVICE}: ${cause}`);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** Synchronous, because the library is waiting for it inside an Objective-C call. */
  compile(code: string, cached: boolean): Compiled {
    const module = join(this.#folder, 'shaders', `${digest(code, ...paddingFlags(code))}.so`);
    if (cached && existsSync(module)) return { module: readFileSync(module) };
    mkdirSync(join(this.#folder, 'shaders'), { recursive: true });
    const draft = draftOf(module);
    const flags = [
      ...SHADER_FLAGS,
      ...paddingFlags(code),
      '-I',
      INCLUDE,
      '-include',
      this.#prelude,
      ...MODULE_FLAGS,
      '-x',
      'c++',
      '-',
      '-lgcc',
    ];
    try {
      const run = spawnSync(this.#compiler, [...flags, '-o', draft], {
        input: code,
        env: this.#environment,
        encoding: 'utf8',
        maxBuffer: 64 * MEBIBYTE,
      });
      const errors = (run.stderr ?? '').replace(EXCUSED, 'error: $1');
      if (run.status !== 0 || errors !== run.stderr) return { errors: errors || messageOf(run.error ?? run.signal) };
      renameSync(draft, module);
      return { module: readFileSync(module) };
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
