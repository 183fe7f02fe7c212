// Gives the stage the interface that WGSL wants. The old variables become private, and a new entry point copies in,
// calls the old one and copies out. Built-ins leave their blocks and take WGSL's types on the way.

import { range } from '../../base/collections.js';
import { attributesFrom } from '../../dialects/spirv/attributes.js';
import { addFunction, type Builder } from '../../dialects/spirv/builder.js';
import { fixedIndex } from '../../dialects/spirv/constants.js';
import {
  BuiltIn,
  Decoration,
  ExecutionMode,
  ExecutionModel,
  Op,
  StorageClass,
} from '../../dialects/spirv/grammar.generated.js';
import { type Id, instruction, isAccessChain, nameIn } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import type { Attributes } from '../../interface/types.js';
import type { Layout } from '../layout.js';
import { apply, cast, componentOf, instructionsIn, partCount, reshaped } from '../passes/code.js';
import { refuse } from './subset.js';

/** What the draw's state allows to be observed. */
export interface Setting extends Pick<Layout, 'points' | 'multisampled'> {
  readonly depthStencil: boolean;
  /** The shader discards, or writes a buffer or an image. */
  readonly hasEffects: boolean;
}

/** A variable of the old interface, or a member of its block of built-ins. */
interface Port {
  readonly variable: Id;
  readonly member?: number;
  readonly type: Id;
  readonly output: boolean;
  readonly builtIn: number | undefined;
  readonly attributes: Attributes;
}

/** A declaration that naga is to write for a placeholder, and what it must become. */
export interface Located {
  readonly attributes: Attributes;
  /** Between the vertex and the fragment stage. */
  readonly varying: boolean;
}

export interface Staged {
  /** By the location that naga sees. */
  readonly located: readonly Located[];
  /** Decorates the new variables, once the source's decorations have been stripped. */
  decorate(): void;
}

const UNSIGNED_INPUTS: readonly number[] = [
  ...[BuiltIn.VertexIndex, BuiltIn.InstanceIndex, BuiltIn.SampleId, BuiltIn.PrimitiveId, BuiltIn.NumWorkgroups],
  ...[BuiltIn.WorkgroupId, BuiltIn.LocalInvocationId, BuiltIn.GlobalInvocationId, BuiltIn.LocalInvocationIndex],
];
const AS_DECLARED: readonly number[] = [
  ...[BuiltIn.FragCoord, BuiltIn.FrontFacing, BuiltIn.Position, BuiltIn.FragDepth, BuiltIn.ClipDistance],
];

/** Built-ins that nothing touches are left out: every `gl_PerVertex` declares four. */
function portsOf(module: SpirvModule, variable: Id): Port[] {
  const { storage, pointee } = module.pointerOf(variable);
  if (storage !== StorageClass.Input && storage !== StorageClass.Output) return [];
  const { decorations } = module;
  const uses = instructionsIn(module).filter(
    (each) => each.operands.includes(variable) && module.idsIn(each).includes(variable),
  );
  const port = (owner: Id, type: Id, member?: number): Port => ({
    variable,
    member,
    type,
    output: storage === StorageClass.Output,
    builtIn: decorations.value(owner, Decoration.BuiltIn, member),
    attributes: attributesFrom([...decorations.all(variable), ...decorations.all(owner, member)]),
  });
  const isUsed = ({ builtIn, member }: Port): boolean =>
    builtIn === undefined ||
    builtIn === BuiltIn.Position ||
    (member === undefined && module.get(variable).operands.length > 1) ||
    uses.some(
      ({ op, operands }) => member === undefined || !isAccessChain(op) || fixedIndex(module, operands[1]) === member,
    );
  const ports = decorations.has(pointee, Decoration.BuiltIn, 0)
    ? range(partCount(module, pointee)).map((member) => port(pointee, module.childType(pointee, member), member))
    : [port(variable, pointee)];
  return ports.filter(isUsed);
}

/** Whether every store that can reach the point size stores 1, the only size that WebGPU draws. */
function isUnitSize(module: SpirvModule, { variable, member }: Port): boolean {
  const pointers = new Set([variable]);
  const one = module.get(module.float(1)).operands[0];
  return instructionsIn(module).every((each) => {
    const { op, id, operands } = each;
    if (op === Op.Load || !module.idsIn(each).some((used) => pointers.has(used))) return true;
    if (isAccessChain(op)) {
      if (operands[0] !== variable || member === undefined || fixedIndex(module, operands[1]) === member)
        pointers.add(id);
      return true;
    }
    const stored = op === Op.Store ? module.get(operands[1]) : undefined;
    return stored?.op === Op.Constant && stored.operands[0] === one;
  });
}

function checkSetting(module: SpirvModule, entry: SpirvEntryPoint, ports: readonly Port[], setting: Setting): void {
  const find = (builtIn: number, output: boolean): Port | undefined =>
    ports.find((port) => port.builtIn === builtIn && port.output === output);
  const size = find(BuiltIn.PointSize, true);
  if (size && setting.points && !isUnitSize(module, size)) refuse(module, 'a PointSize that may not be 1');
  const perSample =
    find(BuiltIn.SampleId, false) ||
    ports.some(({ output, attributes }) => !output && attributes.sampling === 'sample');
  for (const builtIn of [BuiltIn.FragCoord, BuiltIn.SampleMask]) {
    // Vulkan then gives the sample's position and bit; WebGPU may give the pixel's.
    if (perSample && setting.multisampled && find(builtIn, false)) {
      refuse(module, `${nameIn(BuiltIn, builtIn)} in a shader that runs for each sample`);
    }
  }
  const early = entry.modes.some(({ mode }) => mode === ExecutionMode.EarlyFragmentTests);
  const matters = setting.hasEffects || find(BuiltIn.FragDepth, true) || find(BuiltIn.SampleMask, true);
  if (early && setting.depthStencil && matters) refuse(module, 'the execution mode EarlyFragmentTests');
}

function privatize(module: SpirvModule): void {
  const isIo = (storage: number): boolean => storage === StorageClass.Input || storage === StorageClass.Output;
  for (const { op, id, type, operands } of [...module.globals.values()]) {
    if ((op !== Op.TypePointer && op !== Op.Variable) || !isIo(operands[0])) continue;
    module.setGlobal(instruction(op, [StorageClass.Private, ...operands.slice(1)], type, id));
  }
}

function newType(module: SpirvModule, { builtIn, type, variable, attributes }: Port): Id {
  if (builtIn === undefined) {
    const flat = ['int', 'float', 'vector'].includes(module.type(type).kind) && !attributes.component;
    return flat && attributes.location !== undefined
      ? type
      : refuse(module, `the interface variable ${module.describe(variable)}`);
  }
  if (builtIn === BuiltIn.SampleMask) return module.vectorType('u32');
  if (UNSIGNED_INPUTS.includes(builtIn)) return reshaped(module, type, 'u32');
  return AS_DECLARED.includes(builtIn) ? type : refuse(module, `the built-in ${nameIn(BuiltIn, builtIn)}`);
}

function copy(code: Builder, { variable, member, builtIn, output }: Port, fresh: Id): void {
  const { module } = code;
  const path = [...(member === undefined ? [] : [member]), ...(builtIn === BuiltIn.SampleMask ? [0] : [])];
  const old = code.accessChain(
    variable,
    path.map((index) => module.uint(index)),
  );
  const [from, to] = output ? [old, fresh] : [fresh, old];
  let value = code.load(from);
  const { pointee } = module.pointerOf(to);
  if (module.typeOf(value) !== pointee) value = cast(code, value, componentOf(module, pointee));
  if (builtIn === BuiltIn.Position) {
    // naga negates Y, and this cancels it.
    const y = apply(code, Op.FNegate, code.extract(value, [1]));
    value = code.value(Op.CompositeInsert, pointee, [y, value, 1]);
  }
  code.store(to, value);
}

export function wrapStage(module: SpirvModule, entry: SpirvEntryPoint, setting: Setting): Staged {
  const vertex = entry.model === ExecutionModel.Vertex;
  const declared = entry.interface.flatMap((variable) => portsOf(module, variable));
  checkSetting(module, entry, declared, setting);
  const ports = declared.filter(
    ({ builtIn }) => builtIn !== BuiltIn.PointSize && (builtIn !== BuiltIn.FragDepth || setting.depthStencil),
  );
  if (vertex && !ports.some(({ builtIn }) => builtIn === BuiltIn.Position)) {
    const type = module.vectorType('f32', 4);
    const variable = module.addVariable(StorageClass.Private, type);
    ports.push({ variable, type, output: true, builtIn: BuiltIn.Position, attributes: {} });
  }
  privatize(module);
  const links = ports.map((port) => {
    const name = port.builtIn === undefined ? module.names.get(port.variable) : nameIn(BuiltIn, port.builtIn);
    const storage = port.output ? StorageClass.Output : StorageClass.Input;
    return { port, fresh: module.addVariable(storage, newType(module, port), name) };
  });
  const inner = entry.function;
  entry.name = 'main';
  entry.interface = links.map(({ fresh }) => fresh);
  entry.modes = entry.modes.filter(({ mode }) => mode === ExecutionMode.LocalSize);
  entry.function = addFunction(module, { name: 'stage' }, (code) => {
    for (const { port, fresh } of links) if (!port.output) copy(code, port, fresh);
    code.call(inner);
    for (const { port, fresh } of links) if (port.output) copy(code, port, fresh);
    return undefined;
  });

  const located = links.filter(({ port }) => port.builtIn === undefined);
  return {
    located: located.map(({ port }) => ({ attributes: port.attributes, varying: port.output === vertex })),
    decorate(): void {
      located.forEach(({ fresh }, index) => {
        module.decorations.add(fresh, Decoration.Location, [index]);
        module.decorations.add(fresh, Decoration.Flat);
      });
      for (const { port, fresh } of links) {
        if (port.builtIn !== undefined) module.decorations.add(fresh, Decoration.BuiltIn, [port.builtIn]);
        if (port.builtIn === BuiltIn.Position && port.attributes.invariant)
          module.decorations.add(fresh, Decoration.Invariant);
      }
    },
  };
}
