// Words to a module. It checks what our own passes rely on; judging the rest is spirv-val's job.

import { groupBy } from '../../base/collections.js';
import { ShaderError } from '../../interface/shader-error.js';
import { type Annotation, annotationKey } from './annotations.js';
import { checkReferences } from './consistency.js';
import { MAGIC } from './encode.js';
import { Op } from './grammar.generated.js';
import { decodeString, type Instruction, instruction, opName, SIGNATURES, stringEnd, visitIds } from './instruction.js';
import { type SpirvFunction, SpirvModule } from './module.js';

const HEADER_WORDS = 5;
const SWAPPED_MAGIC = 0x03022307;
/** On one id or member. */
const MAX_DECORATIONS = 64;
/** Pairs of a group and a target. With the limit above, it keeps a small module from expanding into a huge one. */
const MAX_GROUP_TARGETS = 2 ** 14;

export function inOurOrder(words: Uint32Array): Uint32Array {
  if (words[0] !== SWAPPED_MAGIC) return words;
  const copy = Uint32Array.from(words);
  Buffer.from(copy.buffer).swap32();
  return copy;
}

function split(words: Uint32Array, module: SpirvModule): Instruction[] {
  const instructions: Instruction[] = [];
  let [start, at, end, op] = [0, HEADER_WORDS, 0, 0];
  const fault = (what: string): ShaderError => module.malformed(`${opName(op)} at word ${start} ${what}`);
  const take = (): number => {
    const id = at < end ? (words[at++] ?? 0) : 0;
    if (id === 0 || id >= module.bound) throw fault(`needs an id from 1 to ${module.bound - 1}`);
    return id;
  };
  const ignore = (): void => {};
  while (at < words.length) {
    start = at;
    const first = words[at++] ?? 0;
    op = first & 0xffff;
    end = start + (first >>> 16);
    if (end === start) throw fault('has a length of 0');
    if (end > words.length) throw fault('runs past the end: the module is truncated');
    const signature = SIGNATURES[op] ?? '';
    const type = signature.includes('t') ? take() : 0;
    const id = signature.includes('r') ? take() : 0;
    const operands: number[] = [];
    while (at < end) operands.push(words[at++] ?? 0);
    const made = instruction(op, operands, type, id);
    if (!visitIds(made, ignore) && !(op === Op.Switch && visitIds(made, ignore, 2))) {
      throw fault('has the wrong number of operands');
    }
    if (module.find(id)) throw fault(`defines %${id} again`);
    instructions.push(module.define(made));
  }
  return instructions;
}

const FORMS: Readonly<Record<number, Annotation['form']>> = {
  [Op.DecorateId]: 'id',
  [Op.MemberDecorateIdEXT]: 'id',
  [Op.DecorateString]: 'string',
  [Op.MemberDecorateString]: 'string',
};

function attach(module: SpirvModule, target: number, annotation: Annotation, member?: number): void {
  // A group may repeat what its target has, but the same decoration written out twice is invalid.
  const isSame = (each: Annotation): boolean =>
    each.decoration === annotation.decoration && annotationKey(each) === annotationKey(annotation);
  if (module.decorations.all(target, member).some(isSame)) return;
  module.decorations.attach(target, annotation, member);
  if (module.decorations.all(target, member).length > MAX_DECORATIONS) {
    throw new ShaderError('too-large', `%${target} has more than ${MAX_DECORATIONS} decorations`, module.file);
  }
}

function applyGroup(module: SpirvModule, { op, operands }: Instruction): void {
  const annotations = [...module.decorations.all(operands[0])];
  const step = op === Op.GroupDecorate ? 1 : 2;
  for (let at = 1; at < operands.length; at += step) {
    const [target = 0, member] = operands.slice(at, at + step);
    for (const each of annotations) attach(module, target, each, member);
  }
}

/** Files an instruction from before the types in its section, and says whether it was one. */
function placeInHeader(module: SpirvModule, each: Instruction): boolean {
  const { op, operands } = each;
  const [first, second, third] = operands;
  switch (op) {
    case Op.Capability:
      module.capabilities.add(first);
      return true;
    case Op.Extension:
      module.extensions.add(decodeString(operands));
      return true;
    case Op.ExtInstImport:
      module.imports.push(each);
      return true;
    case Op.MemoryModel:
      module.memoryModel = each;
      return true;
    case Op.EntryPoint: {
      const [name, listed] = [decodeString(operands, 2), operands.slice(stringEnd(operands, 2))];
      module.entryPoints.push({ model: first, function: second, name, interface: [...new Set(listed)], modes: [] });
      return true;
    }
    case Op.String:
    case Op.Source:
    case Op.SourceContinued:
    case Op.SourceExtension:
      module.sources.push(each);
      return true;
    case Op.ModuleProcessed:
      module.processes.push(each);
      return true;
    case Op.Name:
      module.names.set(first, decodeString(operands, 1));
      return true;
    case Op.MemberName:
      module.names.set(first, decodeString(operands, 2), second);
      return true;
    case Op.Decorate:
    case Op.DecorateId:
    case Op.DecorateString:
      attach(module, first, { decoration: second, values: operands.slice(2), form: FORMS[op] });
      return true;
    case Op.MemberDecorate:
    case Op.MemberDecorateIdEXT:
    case Op.MemberDecorateString:
      attach(module, first, { decoration: third, values: operands.slice(3), form: FORMS[op] }, second);
      return true;
    case Op.GroupDecorate:
    case Op.GroupMemberDecorate:
      applyGroup(module, each);
      return true;
    default:
      return op === Op.DecorationGroup || op === Op.ExecutionMode || op === Op.ExecutionModeId;
  }
}

function placeAll(module: SpirvModule, instructions: readonly Instruction[]): void {
  let open: SpirvFunction | undefined;
  let prelude: Instruction[] = [];
  for (const each of instructions) {
    if (each.op === Op.Function) {
      if (open) throw module.malformed(`the function ${module.describe(open.definition.id)} has no OpFunctionEnd`);
      open = { prelude, definition: each, parameters: [], body: [] };
      module.functions.set(each.id, open);
      prelude = [];
    } else if (open) {
      if (each.op === Op.FunctionEnd) open = undefined;
      else if (each.op === Op.FunctionParameter) open.parameters.push(each);
      else if (open.body.length > 0 || each.op === Op.Label) open.body.push(each);
      else if (module.isDebug(each)) open.prelude.push(each);
      else throw module.malformed(`an ${opName(each.op)} comes before the first block of its function`);
    } else if (each.op === Op.Line || each.op === Op.NoLine) prelude.push(each);
    else if (!placeInHeader(module, each)) {
      for (const global of [...prelude, each]) module.setGlobal(global);
      prelude = [];
    }
  }
  if (open) throw module.malformed('the last function has no OpFunctionEnd: the module is truncated');
}

/** Takes either byte order. Throws a ShaderError, `malformed-module` unless a type is recursive or past a limit. */
export function parseModule(input: Uint32Array, file: string): SpirvModule {
  const module = new SpirvModule(file);
  const words = inOurOrder(input);
  const [magic, version = 0, generator = 0, bound = 0] = words;
  if (magic !== MAGIC) throw module.malformed('it does not start with the magic number of SPIR-V');
  if (words.length < HEADER_WORDS) throw module.malformed('the module is truncated inside its header');
  if (version >>> 16 !== 1) throw module.malformed(`its version word, 0x${version.toString(16)}, is not SPIR-V 1.x`);
  Object.assign(module, { version, generator, bound });

  const instructions = split(words, module);
  const groupUses = instructions.filter(({ op }) => op === Op.GroupDecorate || op === Op.GroupMemberDecorate);
  if (groupUses.reduce((sum, each) => sum + module.idIndices(each).length - 1, 0) > MAX_GROUP_TARGETS) {
    throw new ShaderError('too-large', `its decoration groups have more than ${MAX_GROUP_TARGETS} targets`, file);
  }
  placeAll(module, instructions);
  if (!module.memoryModel) throw module.malformed('it has no OpMemoryModel: the module may be truncated');
  checkReferences(module, instructions);

  const modes = instructions.filter(({ op }) => op === Op.ExecutionMode || op === Op.ExecutionModeId);
  const modesOf = groupBy(modes, ({ operands }) => operands[0]);
  for (const entry of module.entryPoints) {
    entry.modes = (modesOf.get(entry.function) ?? []).map(({ op, operands }) => ({
      mode: operands[1],
      values: operands.slice(2),
      valuesAreIds: op === Op.ExecutionModeId,
    }));
  }
  for (const { op, id } of instructions) if (op === Op.DecorationGroup) module.remove(id);
  return module;
}
