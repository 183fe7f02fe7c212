// A stage as SPIR-V with its constants built in. Its inputs are invented from this, and its controls are made of it.
import { required, Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv, traitsOf } from '../dialects/dialects.js';
import { encodeModule } from '../dialects/spirv/encode.js';
import type { SpirvEntryPoint, SpirvModule } from '../dialects/spirv/module.js';
import { readSpirv } from '../dialects/spirv/read.js';
import { entryOf } from '../dialects/spirv/stages.js';
import type { EntryPoint, Resource } from '../interface/module.js';
import { constantValues } from '../prepare/constants.js';
import type { LoadedStage } from '../prepare/load.js';
import type { ScriptShader } from '../prepare/script.js';
import { openLayout } from '../translate/layout.js';
import { inlineResources, isolate } from '../translate/passes/isolate.js';
import { specialize } from '../translate/passes/specialize.js';
import { translate } from '../translate/translate.js';

export type ConstantValues = Readonly<Record<string, number>>;

export interface StageView {
  readonly loaded: LoadedStage;
  /** The source's one entry point, with the constants of this view. */
  readonly shader: ScriptShader & { readonly constants: ConstantValues };
  readonly words: Uint32Array;
  /** Of `words`. It is not to be edited. */
  readonly module: SpirvModule;
  readonly entry: SpirvEntryPoint;
  readonly entryPoint: EntryPoint;
  /** As the source declares them. */
  readonly resources: readonly Resource[];
}

export async function viewOf(loaded: LoadedStage, given: ConstantValues, compilers: Compilers): Promise<StageView> {
  const { file, name, stage } = loaded.entryPoint;
  if (!traitsOf(loaded.module).portable) {
    throw new Unsupported(`${file} is ${loaded.module.dialect.toUpperCase()}, which no compiler here reads`);
  }
  const constants = constantValues(loaded.module, given);
  const isOwn = isSpirv(loaded.module);
  const { code } = isOwn
    ? loaded.module
    : await translate({ ...loaded, constants }, 'spirv', openLayout(loaded.entryPoint), compilers);
  const source = required(typeof code === 'string' ? undefined : code, 'a binary module');
  const specialized = await specialize(source, isOwn ? constants : [], compilers, file);
  isolate(specialized, entryOf(specialized, loaded.entryPoint));
  const module = await inlineResources(specialized, compilers);
  const entry = entryOf(module, loaded.entryPoint);
  if (module !== specialized) isolate(module, entry);
  const words = encodeModule(module);
  const entryPoint = required(readSpirv(words, file).entryPoints[0], 'an entry point');
  return {
    ...{ loaded, words, module, entry, entryPoint },
    shader: { ...loaded.shader, compiler: undefined, entryPoint: name, stage, constants: given },
    resources: (isOwn ? entryPoint : loaded.entryPoint).resources,
  };
}

/** The values of one of its execution modes. */
export function modeOf({ entry }: StageView, mode: number): readonly number[] | undefined {
  return entry.modes.find((each) => each.mode === mode)?.values;
}
