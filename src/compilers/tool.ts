// An outside compiler on this machine: finding it, telling one build from another, and running it.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MissingTool, Unsupported, UserError } from '../base/errors.js';
import { causeOf, MEBIBYTE, systemFailureOf } from '../base/files.js';
import { adoptAlone, guardIfSlow } from '../base/process-tree.js';
import { isCrashCode, reportsCrash } from './crash.js';
import {
  commandFor,
  entriesOf,
  environmentWith,
  findProgram,
  libraryDirectories,
  NO_CONSOLE,
  toolsDirectory,
} from './environment.js';
import { remedyFor } from './setup/remedy.js';

const SPIRV_TOOLS = {
  part: 'spirv-tools',
  library: /^(lib)?SPIRV-Tools-shared\.(so|dylib|dll)$/,
  linked: /^(lib)?SPIRV-Tools/,
} as const;

/** `library` does the program's job without a process for each call; `linked` are the libraries that shape its output. */
const PROGRAMS = {
  glslc: {
    part: 'shaderc',
    library: /^(lib)?shaderc(_shared\.(so|so\.1|dylib|dll)|\.so\.1)$/,
    linked: /^(lib)?(shaderc|glslang|SPIRV)/,
  },
  'spirv-as': SPIRV_TOOLS,
  'spirv-dis': SPIRV_TOOLS,
  'spirv-link': SPIRV_TOOLS,
  'spirv-opt': SPIRV_TOOLS,
  'spirv-reduce': SPIRV_TOOLS,
  'spirv-val': SPIRV_TOOLS,
  'spirv-cross': { part: 'spirv-cross', library: null, linked: /^(lib)?spirv-cross/ },
  tint: { part: 'tint', library: null, linked: /^(lib)?tint/ },
  'vkd3d-compiler': { part: 'vkd3d', library: null, linked: /^(lib)?vkd3d-shader/ },
  dxc: { part: null, library: null, linked: /^(lib)?dxcompiler/ },
  slangc: { part: null, library: null, linked: /^(lib)?slang/ },
} as const;

export type ProgramName = keyof typeof PROGRAMS;

export interface Tool {
  readonly name: ProgramName;
  readonly path: string;
  /** The folder above its `bin`. */
  readonly prefix: string;
  readonly library: string | undefined;
  /** The part of the fingerprint that its libraries make. */
  readonly libraries: string;
  /** Changes when it is rebuilt, which a version number does not do on the desk of someone who works on it. */
  readonly fingerprint: string;
}

/** A compiler said no, crashed or hung. The seam adds the shader's name. */
export class CompilerError extends Error {}

/** It gave no verdict on the shader: it crashed or hung. */
export class CompilerFailure extends CompilerError {}

export function fingerprintOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path} ${stats?.size} ${stats?.mtimeMs}`;
}

export function remedyForProgram(name: ProgramName): string {
  const { part } = PROGRAMS[name];
  return part
    ? remedyFor([part])
    : `put ${name === 'slangc' ? "Slang's " : ''}\`${name}\` on PATH; the Vulkan SDK has one`;
}

function locate(name: ProgramName): Tool | undefined {
  const path = findProgram(name);
  if (!path) return undefined;
  const real = realpathSync(path);
  const prefix = dirname(dirname(real));
  const { library, linked } = PROGRAMS[name];
  const beside = (pattern: RegExp): string[] => libraryDirectories(prefix).flatMap((at) => entriesOf(at, pattern));
  const libraries = beside(linked).map(fingerprintOf).join('\n');
  const fingerprint = `${fingerprintOf(real)}\n${libraries}`;
  return { name, path, prefix, library: library ? beside(library)[0] : undefined, libraries, fingerprint };
}

/** Short enough for `--watch` to notice a rebuilt compiler. */
const TRUST_MS = 1000;
const located = new Map<ProgramName, { tool: Tool; until: number; search: string }>();

/** If it is not installed, throws `MissingTool` with the remedy, or `Unsupported` for one that set-up never brings. */
export function toolNamed(name: ProgramName): Tool {
  const [known, search] = [located.get(name), `${process.env.PATH} ${process.env.XDG_CACHE_HOME}`];
  if (known?.search === search && known.until > Date.now()) return known.tool;
  const tool = locate(name);
  if (!tool) {
    const Lack = PROGRAMS[name].part ? MissingTool : Unsupported;
    throw new Lack(`${name} is not installed: ${remedyForProgram(name)}`);
  }
  located.set(name, { tool, search, until: Date.now() + TRUST_MS });
  return tool;
}

/** For one that the user has asked for by name, whose lack is never a skip. */
export function requiredTool(name: ProgramName): Tool {
  try {
    return toolNamed(name);
  } catch (error) {
    throw error instanceof Unsupported ? new MissingTool(error.message) : error;
  }
}

/** How long one call to a compiler may take, in milliseconds. */
export function timeLimit(): number {
  const setting = process.env.INTERSTAGE_COMPILER_TIMEOUT || '60';
  const seconds = Number(setting);
  if (seconds > 0 && seconds <= 86_400) return Math.ceil(seconds * 1000);
  throw new UserError(`INTERSTAGE_COMPILER_TIMEOUT must be a number of seconds up to 86400, not "${setting}"`);
}

export function hang(name: string, limit: number): CompilerError {
  return new CompilerFailure(`${name} hung: it was stopped after ${limit / 1000} s`);
}

export function crash(name: string, cause: string | number | null, output: string): CompilerError {
  return new CompilerFailure(`${name} crashed (${cause})${output.trim() && `: ${output.trim()}`}`);
}

/** Milliseconds that compilers have worked for this process, summed over those that ran side by side. */
export const compilerTime = { total: 0 };

export interface Printed {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** It is gone, is no program, or names an interpreter that is not there. */
const NOT_STARTED = ['ENOENT', 'EACCES', 'ENOEXEC'];

/** Runs any compiler's program, with no shell. */
export function execute(
  { name, path }: { readonly name: string; readonly path: string },
  args: readonly string[],
  { stdin, ...place }: { readonly cwd?: string; readonly env: NodeJS.ProcessEnv; readonly stdin?: Uint8Array },
): Promise<Printed> {
  const limits = { timeout: timeLimit(), killSignal: 'SIGKILL', maxBuffer: 64 * MEBIBYTE } as const;
  const [began, before] = [performance.now(), performance.eventLoopUtilization()];
  return new Promise((resolve, reject) => {
    const child = execFile(
      ...commandFor(path, args),
      { ...place, ...limits, ...NO_CONSOLE, encoding: 'buffer' },
      (error, stdout, stderr) => {
        // While we were busy the program may long have ended, so only the time that we waited is counted.
        compilerTime.total += performance.now() - began - performance.eventLoopUtilization(before).active;
        const output = `${stdout}${stderr}`;
        if (!error) resolve({ stdout, stderr });
        else if (NOT_STARTED.includes(String(error.code)))
          reject(new MissingTool(`${path} could not run: ${error.message}`));
        else if (typeof error.code === 'string') reject(new CompilerFailure(`${path} could not run: ${error.message}`));
        else if (error.killed) reject(hang(name, limits.timeout));
        else if (error.signal || isCrashCode(Number(error.code)) || reportsCrash(`${stdout}\n${stderr}`)) {
          reject(crash(name, error.signal ?? Number(error.code), output));
        } else reject(new CompilerError(output.trim() || `${name} exited with ${error.code} and no message`));
      },
    );
    adoptAlone(child);
    child.once('close', guardIfSlow());
    // One that leaves without reading its input says why by its exit.
    child.stdin?.on('error', () => {}).end(stdin);
  });
}

/** Debian's programs, unpacked away from /usr, do not find their own libraries. */
export function environmentFor({ prefix }: Tool): NodeJS.ProcessEnv {
  return environmentWith(prefix.startsWith(toolsDirectory()) ? [prefix] : []);
}

/** Returns what the program wrote to its standard output and then to its standard error. */
export async function runTool(tool: Tool, args: readonly string[], cwd?: string): Promise<string> {
  const { stdout, stderr } = await execute(tool, args, { cwd, env: environmentFor(tool) });
  return `${stdout}${stderr}`;
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'interstage-'));
    return await work(folder);
  } catch (error) {
    if (!systemFailureOf(error)) throw error;
    throw new UserError(`cannot use the temporary folder ${tmpdir()}: ${causeOf(error)}`);
  } finally {
    // On Windows a killed compiler or a virus scanner may still hold it, which must not hide the verdict.
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  }
}

export function readOutput(tool: Tool, path: string): Buffer {
  if (!existsSync(path)) throw new CompilerFailure(`${tool.name} reported success and wrote nothing`);
  return readFileSync(path);
}

/** Runs a program whose arguments name the files `input` and `output`, and returns the second. */
export function convert(tool: Tool, input: string | Uint32Array, args: readonly string[]): Promise<Buffer> {
  return inScratch(async (folder) => {
    writeFileSync(join(folder, 'input'), input);
    await runTool(tool, args, folder);
    return readOutput(tool, join(folder, 'output'));
  });
}
