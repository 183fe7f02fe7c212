// The seam in front of every outside compiler. A refusal is a `compile-failed` ShaderError in the compiler's own
// words; a compiler that is not installed is `Unsupported`, with what to install.
import type { Code, Dialect, Stage } from '../interface/module.js';
import type { SourceText } from '../interface/source.js';
import type { Language, ShaderSource } from './source.js';

/** A source in one of the three dialects: WGSL, MSL and binary SPIR-V as they were, anything else as SPIR-V. */
export interface Compiled {
  readonly language: Language;
  readonly dialect: Dialect;
  readonly code: Code;
  /** What the user wrote, for diagnostics to point at; absent for binary SPIR-V. */
  readonly source?: SourceText;
  /** HLSL with its includes and macros expanded. */
  readonly preprocessed?: string;
  /** The compiler chose some bindings, with no regard to other stages. */
  readonly automaticBindings?: boolean;
  /** HLSL and Slang: the one entry point that this module holds. */
  readonly entry?: { readonly name: string; readonly stage: Stage };
}

export interface CrossOptions {
  readonly to: 'msl' | 'glsl';
  readonly entryPoint: string;
  readonly stage: Stage;
  /** Further `spirv-cross` arguments. */
  readonly flags?: readonly string[];
}

/** `file` names the shader in errors. None of our workarounds is applied here. */
export interface Compilers {
  /** One result, except for HLSL and Slang, which give one module for each entry point. */
  compile(source: ShaderSource): Promise<Compiled[]>;
  /** `slangc`'s own WGSL or MSL, one text for each entry point. */
  translateSlang(source: ShaderSource, to: 'wgsl' | 'msl'): Promise<Compiled[]>;
  /** naga, which negates the Y of a vertex stage's position. */
  spirvToWgsl(words: Uint32Array, file: string): Promise<string>;
  /** naga, with names kept and Y left alone. */
  wgslToSpirv(text: string, file: string): Promise<Uint32Array>;
  spirvCross(words: Uint32Array, options: CrossOptions, file: string): Promise<string>;
  /** `spirv-opt` with these flags. */
  optimize(words: Uint32Array, flags: readonly string[], file: string): Promise<Uint32Array>;
  /** One module with the entry points of all. */
  link(modules: readonly Uint32Array[], file: string): Promise<Uint32Array>;
  /** `spirv-val`'s complaint, or null. Default environment: Vulkan 1.3. */
  validate(words: Uint32Array, environment?: string): Promise<string | null>;
  disassemble(words: Uint32Array): Promise<string>;
}
