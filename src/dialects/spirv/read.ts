import type { EntryPoint, PipelineConstant, ShaderModule, Stage } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText } from '../../interface/source.js';
import { reachableFunctions, usedVariables } from './calls.js';
import { Constants, type Specialization } from './constants.js';
import { Capability, Decoration, ExecutionMode, ExecutionModel, Op } from './grammar.generated.js';
import { nameIn } from './instruction.js';
import type { SpirvFunction, SpirvModule } from './module.js';
import { inOurOrder, parseModule } from './parse.js';
import { placesIn } from './places.js';
import { readEntryResources } from './resources.js';
import { rewriteModule } from './rewrite.js';
import { STAGE_OF } from './stages.js';
import { scalarOf, VariableReader } from './variables.js';

function readConstants(module: SpirvModule): PipelineConstant[] {
  return [...module.globals.values()].flatMap(({ id, type }) => {
    const specId = module.decorations.value(id, Decoration.SpecId);
    const scalar = specId === undefined || !type ? undefined : scalarOf(module, type);
    return scalar ? [{ name: module.names.get(id), id: specId, scalar, hasDefault: true }] : [];
  });
}

/** The payload is the operand after the three counts of workgroups. */
function passesPayload(functions: readonly SpirvFunction[]): boolean {
  return functions.some(({ body }) =>
    body.some(({ op, operands }) => op === Op.EmitMeshTasksEXT && operands.length > 3),
  );
}

function noEntryPoint({ entryPoints: [other], file }: SpirvModule): ShaderError {
  const reason = other
    ? `\`${other.name}\` has the execution model ${nameIn(ExecutionModel, other.model)}, which is not supported`
    : 'the module has no entry point';
  return new ShaderError('no-entry-point', reason, file);
}

/**
 * `source` is the GLSL, HLSL, Slang or assembly that the words were built from. `specialization` decides the lengths
 * of arrays; a rewrite that depends on such a length fixes the constant at that value.
 */
export function readSpirv(
  words: Uint32Array,
  file: string,
  source?: SourceText,
  specialization?: Specialization,
  { preprocessed, automaticBindings }: { readonly preprocessed?: string; readonly automaticBindings?: boolean } = {},
): ShaderModule<Uint32Array> {
  const code = inOurOrder(words);
  const module = parseModule(code, file);
  const constants = new Constants(module, specialization);
  const places = placesIn(module, source, preprocessed);
  const reader = new VariableReader(module, constants, places);
  const capabilities = Array.from(module.capabilities, (each) => nameIn(Capability, each));

  const entryPoints = module.entryPoints.flatMap((entry): EntryPoint[] => {
    const stage: Stage | undefined = STAGE_OF[entry.model];
    if (!stage) return [];
    const functions = reachableFunctions(module, entry.function);
    const usage = { entry, stage, functions, variables: usedVariables(module, functions) };
    const [inputs, outputs] = [reader.read(usage, 'inputs'), reader.read(usage, 'outputs')];
    const resources = readEntryResources(module, usage, constants, places);
    const span = places.entryPoint(entry);
    const payload = reader.payload(usage);
    const modes = entry.modes.map(({ mode }) => nameIn(ExecutionMode, mode));
    const declared = { name: entry.name, stage, span, inputs, outputs, payload, modes, capabilities };
    const maxPrimitives = entry.modes.find(({ mode }) => mode === ExecutionMode.OutputPrimitivesEXT)?.values[0];
    const withholdsPayload = stage === 'task' && payload !== undefined && !passesPayload(functions);
    return [
      {
        dialect: 'spirv',
        file,
        ...declared,
        maxPrimitives,
        withholdsPayload,
        automaticBindings,
        records: [],
        ...resources,
      },
    ];
  });
  if (entryPoints.length === 0) throw noEntryPoint(module);

  // Reading is over, so the first rewrite may edit the module that was parsed for it.
  const unedited = [module];
  const parse = (): SpirvModule => unedited.pop() ?? parseModule(code, file);

  return {
    dialect: 'spirv',
    file,
    code,
    entryPoints,
    constants: readConstants(module),
    leftovers: [],
    rewrite: (plans) => rewriteModule(code, parse, plans, specialization),
  };
}
