import { createRequire } from 'node:module';
import { decodeText } from '../base/files.js';
import type { Cache } from './cache.js';
import type { CrossOptions } from './compilers.js';
import { STAGE_EXTENSIONS } from './language.js';
import { convert, fingerprintOf, toolNamed } from './tool.js';
import { wordsOf } from './words.js';
import { callNaga } from './worker/client.js';

export function nagaPath(): string {
  return createRequire(import.meta.url).resolve('naga-wasm/naga_bg.wasm');
}

let nagaFingerprint: string | undefined;

function naga(): string {
  nagaFingerprint ??= fingerprintOf(nagaPath());
  return nagaFingerprint;
}

export function spirvToWgsl(cache: Cache, words: Uint32Array): Promise<string> {
  return cache([naga(), 'wgsl', words], async () => decodeText(await callNaga({ kind: 'spirv-to-wgsl', words })));
}

export function wgslToSpirv(cache: Cache, text: string): Promise<Uint32Array> {
  return cache([naga(), 'spirv', text], async () => wordsOf(await callNaga({ kind: 'wgsl-to-spirv', text })));
}

export function crossArguments(
  { to, entryPoint, stage, flags = [] }: CrossOptions,
  input: string,
  output: string,
): string[] {
  return [
    ...[input, '--output', output, '--entry', entryPoint, '--stage', STAGE_EXTENSIONS[stage]],
    to === 'msl' ? '--msl' : '--vulkan-semantics',
    ...flags,
  ];
}

export function spirvCross(cache: Cache, words: Uint32Array, options: CrossOptions): Promise<string> {
  const [tool, args] = [toolNamed('spirv-cross'), crossArguments(options, 'input', 'output')];
  return cache([tool.fingerprint, args, words], async () => decodeText(await convert(tool, words, args)));
}
