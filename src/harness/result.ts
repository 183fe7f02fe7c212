// What a run leaves behind. All of it is plain data: the JSON report is a `Run`, and any report can be made from one.
import type { Mismatch } from '../compare/expectation.js';
import type { Diagnostic, DiagnosticCode } from '../interface/diagnostic.js';
import type { Stage } from '../interface/module.js';
import { BACKENDS, type Backend, type Device } from '../job/runner.js';

/** `flake`: it did not pass, and then did when it was tried again. */
export const STATUSES = ['pass', 'fail', 'skip', 'error', 'crash', 'timeout', 'flake'] as const;
export type Status = (typeof STATUSES)[number];

/** One leaf of a stage's interface, as the user declared it. */
export interface InterfaceRow {
  readonly path: string;
  readonly type: string;
  /** Such as `location 2`, `location 2.1` or `position`. */
  readonly place: string;
  readonly interpolation: string;
  /** Those of the result's diagnostics that involve it. */
  readonly codes?: readonly DiagnosticCode[];
}

/** A shader's text. SPIR-V is disassembled. */
export interface SourceEvidence {
  readonly file: string;
  readonly source: string;
  /** Where it is only a part of the file, the line that it starts on. */
  readonly firstLine?: number;
}

/** One stage of a draw or dispatch in a scene that did not pass. */
export interface ShaderEvidence extends SourceEvidence {
  /** Stages of one pipeline share it. */
  readonly command: number;
  /** Of the step, in the scene file. */
  readonly line?: number;
  readonly stage: Stage;
  readonly entryPoint: string;
  /** What the runner was given, or was to be given. Empty if it did not get so far. */
  readonly ran: string;
  /** What became of its step. Default: `ran`. */
  readonly outcome?: 'ran' | 'refused' | 'not-run';
  /** Where `source` is the output of a compiler under test: what that was given. */
  readonly origin?: SourceEvidence;
  readonly inputs: readonly InterfaceRow[];
  readonly outputs: readonly InterfaceRow[];
}

/** What explains a scene that did not pass. */
export interface Evidence {
  /** What `check` says of the steps that were refused, or else of all that ran. */
  readonly diagnostics?: readonly Diagnostic[];
  readonly shaders?: readonly ShaderEvidence[];
  /** The shaders that could not be read as stages, as after a syntax error. */
  readonly unread?: readonly SourceEvidence[];
}

export interface Verdict {
  readonly status: Status;
  /** Why it did not pass; for a pass, empty or a note. */
  readonly message: string;
  /** In the scene file: where the first fault is. */
  readonly line?: number;
  /** After a crash or a timeout: the last that the runner wrote. */
  readonly output?: string;
  readonly mismatches?: readonly Mismatch[];
  /** How many expectations were not met, where `mismatches` has only the first of them. */
  readonly unmet?: number;
  /** For a skip: the scene is not meant for this backend. */
  readonly otherBackend?: boolean;
  /** For an error: a compiler that it needs is not there, so it says nothing of the scene or the compiler. */
  readonly missingTool?: boolean;
}

/** A compiler that the whole run was put through. */
export interface CompilerUse {
  readonly name: string;
  /** As it states it, or `unknown`. */
  readonly version: string;
}

export function compilerKeyOf(compiler: CompilerUse | undefined): string {
  return JSON.stringify([compiler?.name, compiler?.version]);
}

export interface Result extends Verdict, Evidence {
  /** Its path from the working directory, with forward slashes. */
  readonly scene: string;
  readonly backend: Backend;
  readonly device: Device;
  /** Only with `--compiler`. */
  readonly compiler?: CompilerUse;
  readonly summary?: string;
  /** Wall time in milliseconds, waiting for a runner included. */
  readonly duration: number;
  /** Where there was more than one: the status of each try. */
  readonly attempts?: readonly Status[];
  /** Where a baseline is in use: the status that it leads one to expect. */
  readonly expected?: Status;
  /** Whether this result makes the run fail, all options considered. */
  readonly fault: boolean;
  /** For one that did not pass: the command line that runs it again. */
  readonly repeat?: string;
}

export const MOST_SHARDS = 10_000;

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
  /** A digest of the names of all the scenes that were divided, the same in every shard of one suite. */
  readonly suite: string;
}

export interface BackendUse {
  readonly backend: Backend;
  readonly device: Device;
  readonly validation: boolean;
}

export interface Run {
  readonly version: 1;
  /** By scene, then by backend, then by compiler. */
  readonly results: readonly Result[];
  readonly backends: readonly BackendUse[];
  /** Only with `--compiler`: each, in the order given. */
  readonly compilers?: readonly CompilerUse[];
  /** How many results a complete run has. */
  readonly planned: number;
  /** Why there are fewer. */
  readonly stopped?: 'interrupted' | 'bail';
  readonly shard?: Shard;
  /** In a merged report: each part that it lacks, in words. */
  readonly missing?: readonly string[];
  /** ISO 8601. */
  readonly started: string;
  /** In milliseconds. */
  readonly duration: number;
}

export function countStatuses(results: readonly Result[]): Record<Status, number> {
  const counts = { pass: 0, fail: 0, skip: 0, error: 0, crash: 0, timeout: 0, flake: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

/** By code unit, so that the order does not depend on the locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

type Column = Pick<Result, 'backend' | 'compiler'>;

/** By backend, then in the order of `compilers`. */
export function byColumn(compilers: readonly CompilerUse[] = []): (a: Column, b: Column) => number {
  const keys = compilers.map(compilerKeyOf);
  const placeOf = ({ compiler }: Column): number => (compiler ? keys.indexOf(compilerKeyOf(compiler)) : -1);
  return (a, b) => BACKENDS.indexOf(a.backend) - BACKENDS.indexOf(b.backend) || placeOf(a) - placeOf(b);
}

export function inReportOrder(results: readonly Result[], compilers?: readonly CompilerUse[]): Result[] {
  const order = byColumn(compilers);
  return results.toSorted((a, b) => compareText(a.scene, b.scene) || order(a, b));
}

/** The same run, with each picture's path changed. */
export function withPicturePaths(run: Run, change: (path: string) => string): Run {
  const move = ({ image, ...mismatch }: Mismatch): Mismatch => {
    const files = Object.entries(image?.files ?? {}).map(([role, path]) => [role, change(path)]);
    const values = image?.values && { ...image.values, file: image.values.file && change(image.values.file) };
    return { ...mismatch, image: image && { ...image, files: Object.fromEntries(files), values } };
  };
  return { ...run, results: run.results.map((result) => ({ ...result, mismatches: result.mismatches?.map(move) })) };
}
