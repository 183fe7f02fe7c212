// The files that `legalize` makes: one for each input.

import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { groupBy } from '../base/collections.js';
import { required, UserError } from '../base/errors.js';
import { readBytes } from '../base/files.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv } from '../dialects/dialects.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Code, ShaderModule } from '../interface/module.js';
import type { LoadedStage } from '../prepare/load.js';

export interface LegalizedFile {
  /** The input that it came from. */
  readonly file: string;
  /** What to call it: `shader.vert` and `shader.vert.spvasm` become `shader.vert.spv`. */
  readonly name: string;
  /** Text is UTF-8. */
  readonly content: Uint8Array;
}

export function bytesOf(code: Code): Uint8Array {
  return typeof code === 'string' ? Buffer.from(code) : Buffer.from(code.buffer, code.byteOffset, code.byteLength);
}

/** The file's name, less an extension that only tells its dialect. */
export function stemOf(file: string): string {
  return basename(file).replace(/\.(spv|spvasm|wgsl|metal|msl)$/i, '');
}

const BYTE_ORDER_MARK = '\ufeff';

function textOf({ shader: { file, content, defines = {} }, module }: LoadedStage, legal: ShaderModule): Uint8Array {
  const original = Buffer.from(content ?? readBytes(file, MAX_SHADER_BYTES));
  if (legal === module && Object.keys(defines).length === 0) return original;
  const marked = getBOMEncoding(original);
  if (marked?.startsWith('utf-16')) return bytesOf(legal.code);
  if (!isUtf8(original)) throw new UserError(`${file} is not UTF-8, so its text could not be kept as it is`);
  return bytesOf(`${marked ? BYTE_ORDER_MARK : ''}${legal.code}`);
}

export async function outputsOf(
  stages: readonly LoadedStage[],
  legal: ReadonlyMap<ShaderModule, ShaderModule>,
  compilers: Compilers,
): Promise<LegalizedFile[]> {
  const files = [...groupBy(stages, ({ module }) => module.file)].map(async ([file, group]) => {
    const first = required(group[0], 'a stage');
    const modules = [...new Set(group.map(({ module }) => required(legal.get(module), 'a legal module')))];
    const words = modules.filter(isSpirv).map(({ code }) => code);
    if (words.length === 0)
      return { file, name: basename(file), content: textOf(first, required(modules[0], 'a module')) };
    return { file, name: `${stemOf(file)}.spv`, content: bytesOf(await compilers.link(words, file)) };
  });
  return Promise.all(files);
}

/** Without regard to case, as on macOS and Windows. */
export function refuseClashes(files: readonly LegalizedFile[]): void {
  for (const [first, second] of groupBy(files, ({ name }) => name.toLowerCase()).values()) {
    if (first && second) throw new UserError(`${first.file} and ${second.file} would both be written as ${first.name}`);
  }
}
