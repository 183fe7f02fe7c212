import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { UserError } from '../base/errors.js';
import type { Dialect, Stage } from '../interface/module.js';
import type { Language, ShaderSource } from './source.js';

/** glslang's extension for each stage, which is also `glslc`'s name for it. */
export const STAGE_EXTENSIONS: Readonly<Record<Stage, string>> = {
  task: 'task',
  mesh: 'mesh',
  vertex: 'vert',
  'tessellation-control': 'tesc',
  'tessellation-evaluation': 'tese',
  geometry: 'geom',
  fragment: 'frag',
  compute: 'comp',
};

const STAGES_BY_EXTENSION = new Map(Object.entries(STAGE_EXTENSIONS).map(([stage, name]) => [name, stage as Stage]));

interface LanguageTraits {
  readonly title: string;
  /** The usual one first. */
  readonly extensions: readonly string[];
  /** What it is compiled to, or read as. */
  readonly dialect: Dialect;
  /** Which way clip-space Y points on the API that it was made for. */
  readonly clipY: 'up' | 'down';
}

export const LANGUAGE_TRAITS: Readonly<Record<Language, LanguageTraits>> = {
  spirv: { title: 'SPIR-V', extensions: ['spv'], dialect: 'spirv', clipY: 'down' },
  'spirv-assembly': { title: 'SPIR-V', extensions: ['spvasm'], dialect: 'spirv', clipY: 'down' },
  wgsl: { title: 'WGSL', extensions: ['wgsl'], dialect: 'wgsl', clipY: 'up' },
  msl: { title: 'MSL', extensions: ['metal', 'msl'], dialect: 'msl', clipY: 'up' },
  hlsl: { title: 'HLSL', extensions: ['hlsl'], dialect: 'spirv', clipY: 'up' },
  slang: { title: 'Slang', extensions: ['slang'], dialect: 'spirv', clipY: 'up' },
  glsl: { title: 'GLSL', extensions: ['glsl', ...Object.values(STAGE_EXTENSIONS)], dialect: 'spirv', clipY: 'down' },
};

const LANGUAGES = new Map(
  Object.entries(LANGUAGE_TRAITS).flatMap(([language, { extensions }]) =>
    extensions.map((extension) => [extension, language as Language]),
  ),
);

/** The usual one, less its dot. */
export function extensionFor(language: Language, stage: Stage): string {
  return language === 'glsl' ? STAGE_EXTENSIONS[stage] : (LANGUAGE_TRAITS[language].extensions[0] ?? language);
}

/** The last first. */
function extensionsOf(file: string): string[] {
  return basename(file).toLowerCase().split('.').slice(1).reverse();
}

/** Throws a UserError for an extension that names no language. */
export function languageOf(file: string): Language {
  const language = LANGUAGES.get(extensionsOf(file)[0] ?? '');
  if (language) return language;
  const known = Array.from(LANGUAGES.keys(), (name) => `.${name}`).join(' ');
  throw new UserError(`${file}: cannot tell its language from its extension; the known ones are ${known}`);
}

/** The stage that `a.vert` or `a.vert.hlsl` names. */
export function stageOf(file: string): Stage | undefined {
  const [last = '', before = ''] = extensionsOf(file);
  return STAGES_BY_EXTENSION.get(last) ?? STAGES_BY_EXTENSION.get(before);
}

/** `file` or `file:entry`. A drive letter, or a colon in the name of a file that exists, is part of the path. */
export function parseShaderArgument(argument: string): ShaderSource {
  const [, file, entryPoint] = /^(.+\.\w+):([\p{XID_Start}_]\p{XID_Continue}*)$/su.exec(argument) ?? [];
  return file && entryPoint && !existsSync(argument) ? { file, entryPoint } : { file: argument };
}
