// Sorts a command's arguments by the kind of pipelines that they hold.
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { displayPath } from '../base/files.js';
import { LANGUAGE_TRAITS, parseShaderArgument } from '../compilers/language.js';
import type { ShaderSource } from '../compilers/source.js';
import { findFiles } from '../harness/discover.js';
import { LIST_FILE, SHADER_FILE } from './moltenvk/files.js';

export interface Sources {
  /** Shader files that were named. They are one pipeline. */
  readonly named: readonly ShaderSource[];
  /** Shader files in the folders that were named. */
  readonly found: readonly string[];
  readonly scenes: readonly string[];
  readonly archives: readonly string[];
  /** The lists and the shaders of MoltenVK's dumps. */
  readonly dumps: readonly string[];
  /** The arguments that are not among `named`. */
  readonly collections: readonly string[];
}

const RAY_TRACING_EXTENSIONS = ['rgen', 'rint', 'rahit', 'rchit', 'rmiss', 'rcall'];
const SHADER_EXTENSIONS = Object.values(LANGUAGE_TRAITS).flatMap(({ extensions }) => extensions);

/** As in `a.rgen`, `a.rgen.spv` and `a.rgen.hlsl`. */
export const RAY_TRACING_FILE = new RegExp(`\\.(${RAY_TRACING_EXTENSIONS.join('|')})(\\.\\w+)?$`, 'i');

const ARCHIVE = /\.foz$/i;
const SCENE = /\.(ya?ml|json|amber|vkscript)$/i;
const SOUGHT = new RegExp(
  `\\.(${[...SHADER_EXTENSIONS, ...RAY_TRACING_EXTENSIONS].join('|')}|foz|amber|scene\\.(ya?ml|json))$|${LIST_FILE.source}`,
  'i',
);

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file will say what is wrong.
    return false;
  }
}

/** A string is a path, or `file:entry`. Throws where a folder cannot be searched. */
export function findSources(inputs: readonly (string | ShaderSource)[]): Sources {
  const paths = inputs.filter((input) => typeof input === 'string');
  const folders = new Set(paths.filter(isFolder));
  // Without a list beside them, a dump's shaders are one pipeline like any others that are named.
  const listed = new Set(paths.filter((path) => LIST_FILE.test(path)).map((path) => resolve(dirname(path))));
  const isDumped = (path: string): boolean => LIST_FILE.test(path) || SHADER_FILE.test(path);
  const isWhole = (path: string): boolean =>
    ARCHIVE.test(path) || SCENE.test(path) || (isDumped(path) && listed.has(resolve(dirname(path))));
  const whole = new Set(paths.filter((path) => !folders.has(path) && isWhole(path)));
  const files = [...new Set([...Array.from(whole, displayPath), ...findFiles([...folders], SOUGHT)])];
  return {
    named: inputs.flatMap((input) => {
      if (typeof input !== 'string') return input;
      return folders.has(input) || whole.has(input) ? [] : parseShaderArgument(input);
    }),
    found: files.filter((file) => !ARCHIVE.test(file) && !SCENE.test(file) && !isDumped(file)),
    dumps: files.filter(isDumped),
    scenes: files.filter((file) => SCENE.test(file)),
    archives: files.filter((file) => ARCHIVE.test(file)),
    collections: [...folders, ...whole],
  };
}
