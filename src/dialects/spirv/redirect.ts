// Rewrites every access that one entry point makes to some variables, through their accessors.
//
// A pointer into such a variable is never computed: its indices are remembered until something loads or stores
// through it. A function that is passed one is copied, and takes the indices in its place. A function that another
// entry point also calls is copied before it is changed. Any other use of such a pointer is refused.
import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import { ShaderError } from '../../interface/shader-error.js';
import { type Access, type Accessor, LOAD } from './accessor.js';
import { type Builder, copyFunction, editBody } from './builder.js';
import { reachableFunctions } from './calls.js';
import { GLSL_SET, Glsl } from './extended.js';
import { Op, StorageClass } from './grammar.generated.js';
import { copyOperands, type Id, type Instruction, instruction, isAccessChain, opName } from './instruction.js';
import type { SpirvEntryPoint, SpirvFunction, SpirvModule } from './module.js';

export interface Redirection {
  readonly accessors: ReadonlyMap<Id, Accessor>;
  /** The functions that more than one entry point calls. */
  readonly shared: ReadonlySet<Id>;
  /** A function to call before each vertex is emitted. */
  readonly beforeEmit: Id | undefined;
}

interface Pointer {
  readonly variable: Id;
  readonly indices: readonly Id[];
}

type Pointers = Map<Id, Pointer>;

const INTERPOLATIONS: readonly number[] = [
  Glsl.InterpolateAtCentroid,
  Glsl.InterpolateAtSample,
  Glsl.InterpolateAtOffset,
];
/** Their last operand points at where their second result goes. */
const WITH_OUT_PARAMETER: readonly number[] = [Glsl.Modf, Glsl.Frexp];

const isEmit = (op: number): boolean => op === Op.EmitVertex || op === Op.EmitStreamVertex;

/** The functions that need a change, with their callers, who may then have to call a copy. */
function affectedFunctions(module: SpirvModule, root: Id, { accessors, beforeEmit }: Redirection): Set<Id> {
  const functions = reachableFunctions(module, root);
  const needsChange = (each: Instruction): boolean =>
    (beforeEmit !== undefined && isEmit(each.op)) ||
    (each.operands.some((word) => accessors.has(word)) && module.idsIn(each).some((id) => accessors.has(id)));
  const affected = new Set(
    functions.filter(({ body }) => body.some(needsChange)).map(({ definition }) => definition.id),
  );
  const calls = functions.flatMap(({ definition, body }) =>
    body
      .filter(({ op }) => op === Op.FunctionCall)
      .map(({ operands }) => ({ caller: definition.id, callee: operands[0] })),
  );
  const callsOf = groupBy(calls, ({ callee }) => callee);
  for (const id of affected) for (const { caller } of callsOf.get(id) ?? []) affected.add(caller);
  return affected;
}

class Redirector {
  private readonly module: SpirvModule;
  private readonly entry: SpirvEntryPoint;
  private readonly redirection: Redirection;
  private readonly affected: ReadonlySet<Id>;
  private readonly versions = new Map<string, Id>();
  private readonly pending: { readonly target: SpirvFunction; readonly pointers: Pointers }[] = [];

  constructor(module: SpirvModule, entry: SpirvEntryPoint, redirection: Redirection) {
    this.module = module;
    this.entry = entry;
    this.redirection = redirection;
    this.affected = affectedFunctions(module, entry.function, redirection);
  }

  run(): void {
    this.entry.function = this.versionOf(this.entry.function, []);
    for (const { target, pointers } of this.pending) {
      editBody(this.module, target, (old, code) => this.rewrite(old, code, pointers));
      for (const each of target.body) {
        const left = this.pointerIn(each, pointers);
        if (!left) continue;
        const reason = `cannot rewrite ${this.module.describe(left.variable)}: ${opName(each.op)} uses a pointer into it`;
        throw new ShaderError('refused', reason, this.module.file);
      }
    }
  }

  private pointerAt(id: Id, pointers: Pointers): Pointer | undefined {
    return this.redirection.accessors.has(id) ? { variable: id, indices: [] } : pointers.get(id);
  }

  private pointerIn(user: Instruction, pointers: Pointers): Pointer | undefined {
    return this.module
      .idsIn(user)
      .map((id) => this.pointerAt(id, pointers))
      .find(Boolean);
  }

  /** The indices that a callee cannot name by itself. */
  private localIndices({ indices }: Pointer): Id[] {
    return indices.filter((index) => !this.module.globals.has(index));
  }

  /** The function to call in place of `id`, when some of its arguments are our pointers. */
  private versionOf(id: Id, args: readonly (Pointer | undefined)[]): Id {
    const { module } = this;
    const takesPointers = args.some(Boolean);
    if (!takesPointers && !this.affected.has(id)) return id;
    const shapeOf = (index: Id): Id => (module.globals.has(index) ? index : module.typeOf(index));
    const key = JSON.stringify([
      id,
      takesPointers && args.map((each) => each && [each.variable, each.indices.map(shapeOf)]),
    ]);
    const known = this.versions.get(key);
    if (known) return known;

    const mustCopy = takesPointers || this.redirection.shared.has(id);
    const target = mustCopy ? copyFunction(module, module.function(id)) : module.function(id);
    const pointers = takesPointers ? this.takeIndices(target, args) : new Map<Id, Pointer>();
    this.versions.set(key, target.definition.id);
    this.pending.push({ target, pointers });
    return target.definition.id;
  }

  private takeIndices(target: SpirvFunction, args: readonly (Pointer | undefined)[]): Pointers {
    const { module } = this;
    const pointers: Pointers = new Map();
    target.parameters = target.parameters.flatMap((parameter, at) => {
      const passed = args[at];
      if (!passed) return [parameter];
      const added: Instruction[] = [];
      const indices = passed.indices.map((index) => {
        if (module.globals.has(index)) return index;
        const made = module.define(instruction(Op.FunctionParameter, [], module.typeOf(index), module.freshId()));
        added.push(made);
        return made.id;
      });
      pointers.set(parameter.id, { variable: passed.variable, indices });
      module.remove(parameter.id);
      return added;
    });
    const { op, type, id, operands } = target.definition;
    const signature = module.functionType(
      type,
      target.parameters.map((each) => each.type),
    );
    target.definition = module.define(instruction(op, [operands[0], signature], type, id));
    return pointers;
  }

  private access(code: Builder, { variable, indices }: Pointer, access: Access): Id {
    return required(this.redirection.accessors.get(variable), 'an accessor')(code, indices, access) ?? 0;
  }

  /** Says whether what it wrote replaces the instruction. */
  private rewrite(old: Instruction, code: Builder, pointers: Pointers): boolean {
    const { module, redirection } = this;
    const { op, id, operands } = old;
    if (isEmit(op) && redirection.beforeEmit) code.call(redirection.beforeEmit);
    if (op === Op.FunctionCall) return this.rewriteCall(old, code, pointers);
    if (!this.pointerIn(old, pointers)) return false;
    if (module.isDebug(old)) return true;
    if (op === Op.ExtInst) return this.rewriteExtended(old, code, pointers);

    const first = this.pointerAt(operands[0], pointers);
    if (op === Op.CopyMemory) {
      const source = this.pointerAt(operands[1], pointers);
      const [targetOperands, sourceOperands] = copyOperands(old);
      const operand = source
        ? this.access(code, source, LOAD)
        : code.value(Op.Load, module.pointerOf(operands[1]).pointee, [operands[1], ...sourceOperands]);
      if (first) this.access(code, first, { kind: 'store', operand });
      else code.effect(Op.Store, [operands[0], operand, ...targetOperands]);
      return true;
    }
    if (
      !first ||
      operands
        .slice(1, op === Op.Load ? 1 : op === Op.Store ? 2 : undefined)
        .some((each) => this.pointerAt(each, pointers))
    )
      return false;
    if (isAccessChain(op) || op === Op.CopyObject) {
      const indices = [...first.indices, ...operands.slice(1)];
      module.chainType(module.pointerOf(first.variable).pointee, indices);
      pointers.set(id, { variable: first.variable, indices });
    } else if (op === Op.Load) code.takeOver(id, this.access(code, first, LOAD));
    else if (op === Op.Store) this.access(code, first, { kind: 'store', operand: operands[1] });
    else return false;
    return true;
  }

  private rewriteCall({ type, id, operands }: Instruction, code: Builder, pointers: Pointers): boolean {
    const given = operands.slice(1);
    const args = given.map((each) => this.pointerAt(each, pointers));
    const callee = this.versionOf(operands[0], args);
    if (callee === operands[0]) return false;
    const passed = given.flatMap((each, at) => (args[at] ? this.localIndices(args[at]) : [each]));
    code.value(Op.FunctionCall, type, [callee, ...passed], id);
    return true;
  }

  private rewriteExtended({ op, type, id, operands }: Instruction, code: Builder, pointers: Pointers): boolean {
    const { module } = this;
    const [set, number, first, second] = operands;
    if (module.importName(set) !== GLSL_SET) return false;
    const [input, output] = [this.pointerAt(first, pointers), this.pointerAt(second, pointers)];
    if (input && !output && INTERPOLATIONS.includes(number)) {
      code.takeOver(
        id,
        this.access(code, input, { kind: 'interpolate', set, instruction: number, operand: operands.at(3) }),
      );
      return true;
    }
    if (!output || !WITH_OUT_PARAMETER.includes(number)) return false;
    const resultType = module.chainType(module.pointerOf(output.variable).pointee, output.indices);
    const scratch = module.addVariable(StorageClass.Private, resultType);
    module.listVariable(this.entry, scratch);
    code.value(op, type, [set, number, first, scratch], id);
    this.access(code, output, { kind: 'store', operand: code.load(scratch) });
    return true;
  }
}

export function redirect(module: SpirvModule, entry: SpirvEntryPoint, redirection: Redirection): void {
  new Redirector(module, entry, redirection).run();
}
