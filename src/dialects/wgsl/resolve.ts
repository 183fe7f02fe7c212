// Types and constants at module scope. `wesl` does the arithmetic, one node at a time, on operands that are already
// resolved. Left to itself it would evaluate a constant afresh at each mention, bound no depth, and answer null or
// `unknown` with no place or cause.
import {
  type ConstValue,
  concretize,
  convertValue,
  type ExpressionElem,
  evalConstExpr,
  type FunctionCallExpression,
  newLinkBindings,
  type OverrideElem,
  type RefIdent,
  resolveTypeRef,
  type StructElem,
  stdEnumerant,
  stdFn,
  stdType,
  type Type,
  type TypeContext,
  type TypeRefElem,
  typeOfExpr,
} from 'wesl/core';
import { MAX_NESTING } from '../../interface/limits.js';
import type { Range } from '../text/edits.js';
import { bitcast, bitFunction, decimalLiteral } from './bit-functions.js';
import { matrixArithmetic } from './matrix-arithmetic.js';
import { fail, forEachNode, type Global, identifierOf, nameOf, needExtension, textOf, type Unit } from './parse.js';

/** Scalars in one constant that an attribute or an array length depends on. */
export const MAX_CONSTANT_SCALARS = 4096;

const LITERAL_SUFFIX = { i32: 'i', u32: 'u', f32: 'f', f16: 'h', bool: '', 'abstract-int': '', 'abstract-float': '' };
const INVALID = 'is not a valid constant expression';
const NOWHERE = { start: 0, end: 0 };

interface Known<T> {
  readonly result: T;
  /** How many levels lie below it, so that the limit does not depend on the order of declarations. */
  readonly height: number;
}

export class Resolver {
  readonly unit: Unit;
  private readonly context: TypeContext = { bindings: newLinkBindings() };
  private readonly types = new Map<Global, Known<Type>>();
  private readonly values = new Map<Global, Known<ConstValue>>();
  private readonly scalarCounts = new Map<Type, number>();
  private readonly open = new Set<Global>();
  private depth = 0;
  private deepest = 0;

  constructor(unit: Unit) {
    this.unit = unit;
  }

  /** The type that a type specifier names. */
  typeOf(node: ExpressionElem): Type {
    return this.nested(node, () => {
      const name = identifierOf(node);
      const global = this.unit.globals.get(name ?? '');
      if (global?.kind === 'struct' || global?.kind === 'alias') {
        if (node.kind === 'type' && node.templateParams) this.fail(node, 'takes no template list');
        return this.declaredType(global, node);
      }
      if (global || (node.kind !== 'type' && node.kind !== 'ref')) return this.fail(node, 'is not a type');
      return node.kind === 'type'
        ? this.predeclared(node.name, node.templateParams, node)
        : this.predeclared(node.ident, undefined, node);
    });
  }

  /** The type that a struct or an alias declares, or that an override has. */
  declaredType(global: Extract<Global, { kind: 'struct' | 'alias' | 'override' }>, at: Range = global.name): Type {
    return this.once(this.types, global, at, () => {
      if (global.kind === 'struct') return this.struct(global);
      return global.kind === 'alias' ? this.typeOf(global.typeRef) : this.overrideType(global);
    });
  }

  /** The value of an attribute's argument or an array's length. `what` names it in the error. */
  integerOf(node: ExpressionElem, what: string, least = 0): number {
    const value = this.valueOf(node);
    if (value.kind !== 'scalar' || !['i32', 'u32', 'abstract-int'].includes(value.type.scalar)) {
      return fail(this.unit, node, `${what} must be an i32 or a u32`);
    }
    const number = Number(value.value);
    if (number < least) fail(this.unit, node, `${what} must be at least ${least}, and is ${number}`);
    if (number >= 2 ** 32) fail(this.unit, node, `${what} does not fit 32 bits`);
    return number;
  }

  private fail(node: Range, predicate: string): never {
    return fail(this.unit, node, `\`${textOf(this.unit, node).slice(0, 80)}\` ${predicate}`);
  }

  private reach(depth: number, at: Range): void {
    if (depth > MAX_NESTING) {
      fail(this.unit, at, `types or constants nest more than ${MAX_NESTING} levels deep`, 'too-large');
    }
    this.deepest = Math.max(this.deepest, depth);
  }

  private nested<T>(at: Range, compute: () => T): T {
    this.reach(++this.depth, at);
    const result = compute();
    this.depth--;
    return result;
  }

  private once<T>(memo: Map<Global, Known<T>>, global: Global, at: Range, compute: () => T): T {
    let known = memo.get(global);
    if (!known) {
      if (this.open.has(global)) {
        const cycle = [...this.open].slice([...this.open].indexOf(global));
        const isType = global.kind === 'struct' || global.kind === 'alias';
        const path = [...cycle, global].map(nameOf).join(' -> ');
        fail(this.unit, at, `\`${nameOf(global)}\` depends on itself: ${path}`, isType ? 'recursive-type' : 'syntax');
      }
      const before = this.deepest;
      this.deepest = this.depth;
      this.open.add(global);
      known = { result: compute(), height: this.deepest - this.depth };
      this.open.delete(global);
      this.deepest = before;
      memo.set(global, known);
    }
    this.reach(this.depth + known.height, at);
    return known.result;
  }

  private struct(structElem: StructElem): Type {
    if (structElem.members.length === 0) this.fail(structElem.name, 'has no members');
    const names = new Set<string>();
    const members = structElem.members.map(({ name, typeRef }) => {
      if (names.has(name.name)) this.fail(name, 'is declared twice');
      names.add(name.name);
      return { name: name.name, type: this.typeOf(typeRef) };
    });
    return { kind: 'struct', name: nameOf(structElem), members, structElem };
  }

  private predeclared(name: RefIdent, parameters: ExpressionElem[] | undefined, node: Range): Type {
    if (name.originalName === 'buffer') return this.buffer(parameters?.[0]);
    if (!stdType(name.originalName) || stdEnumerant(name.originalName)) this.fail(node, 'is not a known type');
    if (/^(f16|(vec|mat)[\dx]+h)$/.test(name.originalName)) needExtension(this.unit, 'f16', name.originalName, node);
    if (name.originalName === 'atomic' && parameters?.[0] && this.unit.enabled.has('atomic_vec2u_min_max')) {
      // `wesl`'s atomics hold scalars alone.
      return { kind: 'atomic', elem: this.typeOf(parameters[0]) } as Type;
    }
    const templateParams = parameters?.flatMap((parameter, index) => {
      if (name.originalName === 'array' && index === 1) {
        // Only a workgroup array can be sized by an override, and its length does not matter here.
        if (this.mentionsOverride(parameter)) return [];
        return this.literal(`${this.integerOf(parameter, "an array's length", 1)}`);
      }
      const word = identifierOf(parameter) ?? '';
      const isEnumerant = stdEnumerant(word) && !this.unit.globals.has(word);
      return isEnumerant ? parameter : this.quoteType(this.typeOf(parameter));
    });
    const type = resolveTypeRef({ kind: 'type', name, templateParams, ...NOWHERE }, this.context);
    return type.kind === 'unknown' ? this.fail(node, 'lacks a valid template list') : type;
  }

  /** Bytes with no type, which `wesl` lacks. Words that are no plain values have their layout and are no IO either. */
  private buffer(size: ExpressionElem | undefined): Type {
    const bytes = size && !this.mentionsOverride(size) ? this.integerOf(size, "a buffer's size", 1) : undefined;
    const elem: Type = { kind: 'atomic', elem: { kind: 'scalar', scalar: 'u32' } };
    return { kind: 'array', elem, count: bytes && Math.ceil(bytes / 4) };
  }

  private mentionsOverride(root: ExpressionElem): boolean {
    let found = false;
    forEachNode(root, (node) => {
      found ||= this.unit.globals.get(identifierOf(node) ?? '')?.kind === 'override';
    });
    return found;
  }

  private overrideType({ name, init }: OverrideElem): Type {
    if (name.typeRef) return this.typeOf(name.typeRef);
    if (!init) return this.fail(name, 'has neither a type nor a value');
    const { expressionTypes } = this.context.bindings;
    const pending: ExpressionElem[] = [];
    forEachNode(init, (node) => {
      if (node.kind === 'binary-expression' || node.kind === 'call-expression') pending.push(node);
      const global = node.kind === 'ref' ? this.unit.globals.get(node.ident.originalName) : undefined;
      if (node.kind !== 'ref' || (global?.kind !== 'override' && global?.kind !== 'const')) return;
      const type =
        global.kind === 'const' ? this.valueOf(node).type : this.nested(node, () => this.declaredType(global, node));
      expressionTypes.set(node, type);
    });
    // Innermost first, so that `wesl` finds each operand's type known and never recurses far.
    for (const node of pending.reverse()) {
      const constructed = node.kind === 'call-expression' ? this.constructedType(node) : undefined;
      expressionTypes.set(node, constructed ?? typeOfExpr(node, this.context));
    }
    return concretize(typeOfExpr(init, this.context));
  }

  private valueOf(node: ExpressionElem): ConstValue {
    return this.nested(node, () => this.evaluate(node) ?? this.fail(node, INVALID));
  }

  private evaluate(node: ExpressionElem): ConstValue | null | undefined {
    const operand = (inner: ExpressionElem): ExpressionElem => this.quote(this.valueOf(inner));
    const evaluate = (folded: ExpressionElem): ConstValue | null => evalConstExpr(folded, this.context);
    switch (node.kind) {
      case 'literal':
        return evaluate(this.literal(decimalLiteral(node.value)));
      case 'ref':
      case 'type':
        return this.constant(node);
      case 'parenthesized-expression':
        return this.valueOf(node.expression);
      case 'unary-expression':
        return evaluate({ ...node, expression: operand(node.expression) });
      case 'binary-expression': {
        const left = this.valueOf(node.left);
        const decided = { '&&': false, '||': true }[node.operator.value as string];
        if (left.kind === 'scalar' && left.value === decided) return left;
        const right = this.valueOf(node.right);
        const apply = (value: typeof node.operator.value, a: ConstValue, b: ConstValue): ConstValue =>
          evaluate({ ...node, operator: { ...node.operator, value }, left: this.quote(a), right: this.quote(b) }) ??
          this.fail(node, INVALID);
        return left.type.kind === 'matrix' || right.type.kind === 'matrix'
          ? matrixArithmetic(node.operator.value, left, right, apply)
          : apply(node.operator.value, left, right);
      }
      case 'component-expression':
        return evaluate({ ...node, base: operand(node.base), access: operand(node.access) });
      case 'component-member-expression':
        return evaluate({ ...node, base: operand(node.base) });
      case 'call-expression':
        return this.call(node);
    }
  }

  private constant(node: ExpressionElem): ConstValue {
    const global = this.unit.globals.get(identifierOf(node) ?? '');
    if (!global) return this.fail(node, 'is not declared');
    if (global.kind === 'override') return this.fail(node, 'is an override, and a constant is needed here');
    if (global.kind !== 'const' || !global.init) return this.fail(node, 'is not a constant');
    const { init, name } = global;
    return this.once(this.values, global, node, () => {
      const value = this.valueOf(init);
      if (!name.typeRef) return value;
      return (
        convertValue(value, this.typeOf(name.typeRef)) ?? this.fail(init, `does not suit the type of its constant`)
      );
    });
  }

  /** The type of a call that names it: a constructor of a declared or a templated type, or a `bitcast`. */
  private constructedType({
    function: callee,
    templateArgs,
    arguments: values,
  }: FunctionCallExpression): Type | undefined {
    const name = identifierOf(callee) ?? '';
    const [first] = (callee.kind === 'type' ? callee.templateParams : templateArgs) ?? [];
    if (!this.unit.globals.has(name) && !first) return undefined;
    const type = this.typeOf(name === 'bitcast' && first ? first : callee);
    return type.kind === 'array' && type.count === undefined ? { ...type, count: values.length } : type;
  }

  private call(node: FunctionCallExpression): ConstValue | null | undefined {
    const name = identifierOf(node.function) ?? '';
    const declared = this.unit.globals.get(name);
    if (declared ? declared.kind === 'fn' : !stdFn(name)) return undefined;
    const values = node.arguments.map((argument) => this.valueOf(argument));
    const type = this.constructedType(node);
    if (type && name === 'bitcast' && !declared) return values[0] && bitcast(values[0], type);
    const scalars = type ? this.scalarCount(type) : values.reduce((sum, each) => sum + this.scalarCount(each.type), 0);
    if (scalars > MAX_CONSTANT_SCALARS) {
      fail(this.unit, node, `this constant holds more than ${MAX_CONSTANT_SCALARS} scalars`, 'too-large');
    }
    const callee = type ? this.quoteType(type) : node.function;
    const folded = { ...node, function: callee, arguments: values.map((value) => this.quote(value)) };
    return evalConstExpr(folded, this.context) ?? bitFunction(name, values);
  }

  private scalarCount(type: Type): number {
    const count =
      this.scalarCounts.get(type) ??
      (type.kind === 'struct'
        ? type.members.reduce((sum, member) => sum + this.scalarCount(member.type), 0)
        : type.kind === 'array'
          ? (type.count ?? 1) * this.scalarCount(type.elem)
          : type.kind === 'matrix'
            ? type.cols * type.rows
            : type.kind === 'vector'
              ? type.size
              : 1);
    this.scalarCounts.set(type, count);
    return count;
  }

  private literal(value: string): ExpressionElem {
    return { kind: 'literal', value, ...NOWHERE };
  }

  /** A node that `wesl` resolves to this type. It looks in its cache before it looks at the name. */
  private quoteType(type: Type): TypeRefElem {
    const node: TypeRefElem = { kind: 'type', name: { originalName: '' } as RefIdent, ...NOWHERE };
    this.context.bindings.expressionTypes.set(node, type);
    return node;
  }

  /** A node that `wesl` evaluates to this value. */
  private quote(value: ConstValue): ExpressionElem {
    if (value.kind === 'composite') {
      const elements = value.elements.map((element) => this.quote(element));
      return { kind: 'call-expression', function: this.quoteType(value.type), arguments: elements, ...NOWHERE };
    }
    const { scalar } = value.type;
    const digits = scalar.includes('f') ? Number(value.value).toExponential() : String(value.value);
    return this.literal(digits + LITERAL_SUFFIX[scalar]);
  }
}
