// The names of the files in MoltenVK's shader dump, and its lists of each pipeline's modules.
import { posix } from 'node:path';
import { UserError } from '../../base/errors.js';
import { decodeText, MEBIBYTE, readBytes } from '../../base/files.js';
import type { Stage } from '../../interface/module.js';

const STAGES = new Map<string | undefined, Stage>([
  ['vs', 'vertex'],
  ['tcs', 'tessellation-control'],
  ['tes', 'tessellation-evaluation'],
  ['fs', 'fragment'],
  ['cs', 'compute'],
]);

export const LIST_FILE = /(?:^|[/\\])pipeline(?:-tess)?-[0-9a-f]{16}\.txt$/i;
export const SHADER_FILE = /(?:^|[/\\])shader-(vs|tcs|tes|fs|cs)-([0-9a-f]{16})\.(?:spv|metal)$/i;

/** One module as one stage. It has a `.spv` and a `.metal`. */
export interface DumpedShader {
  readonly stage: Stage;
  /** `shader-vs-HASH` */
  readonly stem: string;
}

export interface PipelineList {
  readonly name: string;
  /** In pipeline order. */
  readonly shaders: readonly DumpedShader[];
}

function shaderOf(kind = '', hash = ''): DumpedShader | undefined {
  const stage = STAGES.get(kind.toLowerCase());
  return stage && { stage, stem: `shader-${kind}-${hash}`.toLowerCase() };
}

export function shaderIn(file: string): DumpedShader | undefined {
  const [, kind, hash] = SHADER_FILE.exec(file) ?? [];
  return shaderOf(kind, hash);
}

export const listNameOf = (file: string): string => posix.basename(file).slice(0, -'.txt'.length);

/** A vertex stage, both tessellation stages or neither, and perhaps a fragment stage. */
export function isWholePipeline(shaders: readonly DumpedShader[]): boolean {
  const stages = shaders.map(({ stage }) => stage).join();
  return /^vertex(,tessellation-control,tessellation-evaluation)?(,fragment)?$/.test(stages);
}

export function readList(file: string): PipelineList {
  const lines = decodeText(readBytes(file, MEBIBYTE)).split(/\r\n?|\n/);
  const shaders = lines.flatMap((line, at) => {
    if (line.trim() === '') return [];
    const [, kind, hash] = /^(\w+):\s*([0-9a-f]{16})$/i.exec(line.trim()) ?? [];
    const shader = shaderOf(kind, hash);
    if (!shader) throw new UserError(`${file}:${at + 1}: a line is VS, TCS, TES or FS, a colon and 16 hex digits`);
    return shader;
  });
  const tessellates = shaders.some(({ stage }) => stage === 'tessellation-control');
  if (!isWholePipeline(shaders) || (!tessellates && /-tess-\w+\.txt$/i.test(file))) {
    const found = shaders.map(({ stage }) => stage).join(', ') || 'no stage';
    throw new UserError(`${file} lists ${found}, which is not a whole pipeline`);
  }
  return { name: listNameOf(file), shaders };
}
