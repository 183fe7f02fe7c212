import { resolve } from 'node:path';
import type { Stage } from '../interface/module.js';

export type Language = 'glsl' | 'hlsl' | 'slang' | 'spirv' | 'spirv-assembly' | 'wgsl' | 'msl';

/** The arguments with which glslc, slangc and most other compilers take `includePaths`. */
export function includeArguments({ includePaths = [] }: Pick<ShaderSource, 'includePaths'>): string[] {
  return includePaths.flatMap((folder) => ['-I', resolve(folder)]);
}

export function defineArguments({ defines = {} }: Pick<ShaderSource, 'defines'>): string[] {
  return Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
}

/** What a test file may ask of `spirv-opt`: passes alone, since it has other flags that read and write files. */
export const OPTIMIZER_PASS = /^(-O|-Os|--[a-z][\w-]*(=.*)?)$/;

/** A shader as the user gave it. */
export interface ShaderSource {
  /** Read unless there is `content`; either way it names the shader in messages and anchors its includes. */
  readonly file: string;
  readonly content?: string | Uint8Array;
  /** Where `content` is a part of `file`, the line that it starts on. */
  readonly firstLine?: number;
  /** For GLSL and HLSL: the text of files to include, by absolute path. They are sought before the disk. */
  readonly virtualFiles?: ReadonlyMap<string, string>;
  /** Folders in which included files are sought, after those beside the source. */
  readonly includePaths?: readonly string[];
  /** Default: by the file's extension. */
  readonly language?: Language;
  /** Default: by the file's extension, or by what the source says. */
  readonly stage?: Stage;
  /** Default: every entry point in it. */
  readonly entryPoint?: string;
  readonly defines?: Readonly<Record<string, string>>;
  /** SPIRV-Tools' name for it, such as `vulkan1.2` or `spv1.4`. Default: the oldest that the stage allows, from Vulkan 1.1. */
  readonly targetEnvironment?: string;
  /** For HLSL. Default: the one that `INTERSTAGE_HLSL` names, or else glslang. */
  readonly frontEnd?: 'glslang' | 'dxc';
  /** `spirv-opt` flags to apply to the compiled module. */
  readonly optimizerPasses?: readonly string[];
}
