// One SPIR-V entry point, with a flat and legal interface, to MSL.

import { required, Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import { readMsl } from '../../dialects/msl/read.js';
import { reachableFunctions, usedVariables } from '../../dialects/spirv/calls.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import { Op } from '../../dialects/spirv/grammar.generated.js';
import { isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import type { EntryPoint, ShaderModule } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { Layout, MappedBinding, StageShader, Translated } from '../layout.js';
import { editCode, instructionsIn } from '../passes/code.js';
import { isolate, removeDeadCode } from '../passes/isolate.js';
import { confineLayouts } from '../passes/layouts.js';
import { writePointSize } from '../passes/prologue.js';
import { localSizeOf, specialize } from '../passes/specialize.js';
import { declareWorkgroupSize, gatherBuiltIns } from './mesh.js';
import {
  escapeNames,
  initializeWorkgroup,
  lowerGlobalAtomic,
  lowerOrderedInequality,
  lowerOutParameter,
  lowerWideExponent,
} from './passes.js';
import { lowerSample } from './samples.js';
import { checkSubset } from './subset.js';
import { assignTables, SIZES_INDEX, sizesBinding, tablesOf } from './tables.js';
import { verifyTranslation } from './verify.js';

const FLAGS = ['--msl-decoration-binding', '--msl-texture-buffer-native'];

/** Metal refuses a pipeline whose shader writes to an aspect that it lacks; Vulkan drops the value. */
function attachmentFlags({ depth, stencil }: Layout): string[] {
  return [
    ...(depth ? [] : ['--msl-disable-frag-depth-builtin']),
    ...(stencil ? [] : ['--msl-disable-frag-stencil-ref-builtin']),
  ];
}

/** SPIRV-Cross may put a load off until after a loop's `OpPhi` that indexes it has changed, and read the next element. */
function orderFlags(module: SpirvModule): string[] {
  const isPhi = (id: number): boolean => module.get(id).op === Op.Phi;
  const isAtRisk = instructionsIn(module).some(({ op, operands }) => isAccessChain(op) && operands.some(isPhi));
  return isAtRisk ? ['--force-temporary'] : [];
}

/** A SPIRV-Cross that is too old for the stage reports success, and writes a function of no known kind. */
async function checkMeshing(text: string, { file, stage }: EntryPoint): Promise<void> {
  if (/^\[\[(mesh|object)\]\]/m.test(text)) return;
  const { version, path } = await (await import('../../compilers/describe.js')).describeCompiler('SPIRV-Cross');
  throw new Unsupported(
    `${file}: SPIRV-Cross ${version} writes no MSL for a ${stage} stage; \`interstage setup\` brings a current one, unless ${path} is your own`,
  );
}

/** SPIRV-Cross gives a texture only the access that the code uses, and few formats allow both. */
function withAccessOf({ resources }: EntryPoint, bound: MappedBinding): MappedBinding {
  if (!tablesOf(bound.kind).includes('texture')) return bound;
  const texture = resources.find(
    ({ kind, binding }) => binding === bound.binding && tablesOf(kind).includes('texture'),
  );
  return { ...bound, access: texture?.access ?? 'read' };
}

/** What a caller adds to the usual translation. */
export interface Variation {
  readonly flags?: readonly string[];
  editModule?(module: SpirvModule, entry: SpirvEntryPoint): void;
  editText?(text: string): string;
}

export async function spirvAsMsl(
  words: Uint32Array,
  { entryPoint: source, constants }: StageShader,
  layout: Layout,
  compilers: Compilers,
  { flags: moreFlags = [], editModule, editText = (text) => text }: Variation = {},
): Promise<Translated> {
  const { file, stage } = source;
  // Fixed here, since a function constant can size neither an array nor a threadgroup.
  const module = await specialize(words, constants, compilers, file);
  const entry = entryOf(module, source);
  // SPIRV-Cross takes every variable of a module with one entry point for part of its interface.
  isolate(module, entry);
  // The user's name may be a keyword of MSL's, or a function of its library.
  entry.name = 'main';
  const functions = reachableFunctions(module, entry.function);
  checkSubset(module, entry, functions, source);
  const used = usedVariables(module, functions);
  const bindings = assignTables(module, used, layout);
  initializeWorkgroup(module, entry, used);
  if (stage === 'vertex' && layout.points) writePointSize(module, entry);

  editCode(
    module,
    (old, code) =>
      lowerOrderedInequality(old, code) ||
      lowerGlobalAtomic(old, code) ||
      lowerWideExponent(old, code) ||
      lowerOutParameter(old, code) ||
      lowerSample(old, code),
  );
  if (stage === 'mesh') gatherBuiltIns(module, entry);
  confineLayouts(module);
  removeDeadCode(module, entry);
  const workgroupSize = localSizeOf(module, { name: entry.name, stage });
  if (stage === 'mesh' && workgroupSize) declareWorkgroupSize(module, workgroupSize);
  editModule?.(module, entry);
  escapeNames(module);

  const isMeshing = stage === 'mesh' || stage === 'task';
  let msl: ShaderModule<string>;
  try {
    // Mesh and object functions came with MSL 3.0.
    const flags = [
      '--msl-version',
      isMeshing ? '30000' : '20400',
      ...FLAGS,
      ...orderFlags(module),
      ...moreFlags,
      ...(stage === 'fragment' ? attachmentFlags(layout) : []),
    ];
    const text = await compilers.spirvCross(
      encodeModule(module),
      { to: 'msl', entryPoint: entry.name, stage, flags },
      file,
    );
    if (isMeshing) await checkMeshing(text, source);
    msl = readMsl({ file: `the MSL made of ${file}`, text: editText(text) });
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    throw new Unsupported(`${file} cannot be translated to MSL: ${error.reason}`);
  }
  const made = required(msl.entryPoints[0], 'the entry point that SPIRV-Cross wrote');
  if (made.resources.some(({ name, binding }) => name === 'spvBufferSizeConstants' && binding === SIZES_INDEX)) {
    bindings.push(sizesBinding(bindings));
  }
  verifyTranslation(source, msl, made, bindings);
  return {
    code: msl.code,
    entryPoint: made.name,
    read: { module: msl, entryPoint: made },
    bindingMap: bindings.map((binding) => withAccessOf(made, binding)),
    workgroupSize,
  };
}
