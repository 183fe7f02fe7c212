// What every pass may assume of a parsed module: ids are defined, and types are finite and of bounded depth.

import { MAX_NESTING } from '../../interface/limits.js';
import { ShaderError } from '../../interface/shader-error.js';
import { Op } from './grammar.generated.js';
import { type Id, type Instruction, opName, SIGNATURES } from './instruction.js';
import { MAX_ID_BOUND, type SpirvModule } from './module.js';

/** Room for a per-vertex array, a matrix, its column and its scalar, which the interface's limit does not count. */
const MAX_TYPE_DEPTH = MAX_NESTING + 4;

const isAggregate = (op: number): boolean => op >= Op.TypeVector && op <= Op.TypeStruct;

function reaches(module: SpirvModule, from: Id, to: Id): boolean {
  const reached = new Set([from]);
  for (const id of reached) {
    const global = module.globals.get(id);
    if (global && isAggregate(global.op)) for (const next of module.idsIn(global)) reached.add(next);
  }
  return reached.has(to);
}

function checkGlobalOrder(module: SpirvModule): void {
  const depths = new Map<Id, number>();
  for (const global of module.globals.values()) {
    const { op, id, type, operands } = global;
    if (op === Op.TypeForwardPointer) {
      if (module.get(operands[0]).op !== Op.TypePointer) throw module.malformed(`%${operands[0]} is no pointer type`);
      depths.set(operands[0], 0);
    }
    if (!id) continue;
    let depth = 0;
    for (const used of module.isDebug(global) ? [type] : [type, ...module.idsIn(global)]) {
      if (module.globals.has(used) && !depths.has(used)) {
        if (!isAggregate(op) || !reaches(module, used, id)) {
          throw module.malformed(`${module.describe(id)} uses ${module.describe(used)} before its definition`);
        }
        throw new ShaderError('recursive-type', `the type ${module.describe(id)} contains itself`, module.file);
      }
      if (!isAggregate(op)) continue;
      if (module.find(used) && !module.globals.has(used)) throw module.malformed(`the type %${id} holds no type`);
      depth = Math.max(depth, 1 + (depths.get(used) ?? 0));
    }
    if (depth > MAX_TYPE_DEPTH) {
      const reason = `the type ${module.describe(id)} nests more than ${MAX_NESTING} levels deep`;
      throw new ShaderError('too-large', reason, module.file);
    }
    depths.set(id, depth);
  }
}

export function checkReferences(module: SpirvModule, instructions: readonly Instruction[]): void {
  if (module.bound > MAX_ID_BOUND) throw module.malformed(`its id bound, ${module.bound}, is past SPIR-V's limit`);
  // An opcode that is newer than our grammar may define either of its first two operands.
  const unknown = instructions.filter(({ op }) => !(op in SIGNATURES));
  const perhapsDefined = new Set(unknown.flatMap(({ operands }) => operands.slice(0, 2)));
  for (const each of instructions) {
    if (!(each.op in SIGNATURES) || (each.op === Op.ExtInst && module.isDebug(each))) continue;
    for (const id of each.type ? [each.type, ...module.idsIn(each)] : module.idsIn(each)) {
      if (module.find(id) || perhapsDefined.has(id)) continue;
      throw module.malformed(`${opName(each.op)} uses %${id}, which is never defined: the module may be truncated`);
    }
  }
  checkGlobalOrder(module);
  const named = new Set<string>();
  for (const entry of module.entryPoints) {
    const key = `${entry.model} ${entry.name}`;
    if (named.has(key)) throw module.malformed(`two entry points of one stage are named \`${entry.name}\``);
    named.add(key);
    module.function(entry.function);
    const stray = entry.interface.find((id) => module.find(id) && !isVariable(module.globals.get(id)));
    if (stray) throw module.malformed(`\`${entry.name}\` lists ${module.describe(stray)}, which is no global variable`);
  }
}

function isVariable(global: Instruction | undefined): boolean {
  return global?.op === Op.Variable || global?.op === Op.UntypedVariableKHR;
}
