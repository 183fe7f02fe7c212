// The one walk from declarations to leaves. Checking, planning, rewriting, probing and generating all use it.

import type { BufferRecord, Direction, EntryPoint, Variable } from './entry-point.js';
import { MAX_INTERFACE_NODES, MAX_NESTING } from './limits.js';
import { ShaderError } from './shader-error.js';
import type { Span } from './source.js';
import {
  type ArrayType,
  type Attributes,
  type Declaration,
  type IoType,
  type MatrixType,
  type OpaqueType,
  SCALAR_BITS,
  type StructType,
  type VectorType,
} from './types.js';

/** One step from a composite to its member, element or column. */
export interface Step {
  readonly from: StructType | ArrayType | MatrixType;
  readonly index: number;
}

/** A scalar or vector of an interface. A built-in is one leaf, whatever its type, unless it is a struct. */
export interface Leaf {
  readonly variable: Variable;
  /** From the variable, inside any per-vertex array, down to the leaf. */
  readonly steps: readonly Step[];
  /** The variable and each member on the way, outermost first. */
  readonly declarations: readonly Declaration[];
  /** As the user would write it: `sent.cells[1].code`. */
  readonly path: string;
  /** Only a built-in can be an array or a matrix. */
  readonly type: Exclude<IoType, StructType>;
  /**
   * Each attribute of the innermost declaration that has it. `location` is this leaf's own, counted on from that
   * declaration's, and is absent if none on the way has one.
   */
  readonly attributes: Attributes;
  /** The location counted from the outermost declaration that has one, as if the inner ones had none. */
  readonly wrapperLocation: number | undefined;
  /** Bytes from the start of the variable; meaningful where the dialect lays types out. */
  readonly offset: number;
  readonly span: Span | undefined;
}

/** A leaf that the user defined and that holds numbers. */
export interface ValueLeaf extends Leaf {
  readonly type: VectorType;
}

export function isValue(leaf: Leaf): leaf is ValueLeaf {
  return leaf.attributes.builtIn === undefined && leaf.type.kind === 'vector';
}

/** Declared and never accessed, as most of glslang's default `gl_PerVertex` is. WGSL does not tell. */
export function isUnused({ variable, steps: [step] }: Leaf): boolean {
  return variable.unused === true || (step !== undefined && variable.unusedMembers?.includes(step.index) === true);
}

/** The interface block that the leaf lies in. */
export function blockOf({ steps }: Leaf): StructType | undefined {
  for (const { from } of steps) if (from.kind === 'struct' && from.block) return from;
  return undefined;
}

const DEPTH_BUILT_INS = ['FragDepth', 'frag_depth', 'depth'];

export function writesDepth(entryPoint: EntryPoint): boolean {
  return leavesOf(entryPoint, 'outputs').some(({ attributes }) => DEPTH_BUILT_INS.includes(attributes.builtIn ?? ''));
}

/** A 64-bit element takes two components; a 16-bit one is not packed. */
export function componentCount({ scalar, width }: Pick<VectorType, 'scalar' | 'width'>): number {
  return SCALAR_BITS[scalar] === 64 ? 2 * width : width;
}

export function locationCount(type: VectorType | OpaqueType | ArrayType | MatrixType): number {
  return type.kind === 'vector' ? Math.ceil(componentCount(type) / 4) : 1;
}

interface Counter {
  next: number;
}

interface Trail extends Omit<Leaf, 'type' | 'wrapperLocation'> {
  readonly inner: Counter | undefined;
  readonly outer: Counter | undefined;
}

// Trails and leaves are built field by field: a spread costs several times as much, and every check starts here.
function enter(trail: Trail, steps: readonly Step[], declaration: Declaration, label: string): Trail {
  const { location } = declaration.attributes;
  const attributes: Record<string, unknown> = { ...trail.attributes };
  for (const [key, value] of Object.entries(declaration.attributes)) if (value !== undefined) attributes[key] = value;
  return {
    variable: trail.variable,
    steps,
    declarations: [...trail.declarations, declaration],
    path: trail.path && label ? `${trail.path}.${label}` : trail.path + label,
    attributes,
    offset: trail.offset + (declaration.offset ?? 0),
    span: declaration.span ?? trail.span,
    inner: location === undefined ? trail.inner : { next: location },
    outer: trail.outer ?? (location === undefined ? undefined : { next: location }),
  };
}

function enterElement(trail: Trail, from: ArrayType | MatrixType, index: number): Trail {
  const { variable, declarations, attributes, span, inner, outer } = trail;
  const steps = [...trail.steps, { from, index }];
  const offset = trail.offset + index * (from.stride ?? 0);
  return { variable, steps, declarations, path: `${trail.path}[${index}]`, attributes, offset, span, inner, outer };
}

function leafAt(trail: Trail, type: Leaf['type'], location: number | undefined, wrapperLocation?: number): Leaf {
  const { variable, steps, declarations, path, offset, span } = trail;
  const attributes = Object.assign({}, trail.attributes, { location });
  return { variable, steps, declarations, path, attributes, offset, span, type, wrapperLocation };
}

function take(counter: Counter | undefined, count: number): number | undefined {
  if (!counter) return undefined;
  counter.next += count;
  return counter.next - count;
}

/** A name for what has none: a stripped SPIR-V variable, or a bare return value. */
function labelOf({ name, type, attributes }: Variable): string {
  if (name || (type.kind === 'struct' && type.members.some((member) => member.name))) return name;
  const { builtIn, location, component } = attributes;
  if (location === undefined) return builtIn ?? '(unnamed)';
  return builtIn ?? `(location ${location}${component ? `, component ${component}` : ''})`;
}

/** Depth first, in declaration order. `file` is for the error that an interface past the limits earns. */
export function walk(variables: readonly Variable[], file: string): Leaf[] {
  const leaves: Leaf[] = [];
  let nodes = 0;

  function visit(type: IoType, trail: Trail): void {
    if (++nodes > MAX_INTERFACE_NODES || trail.steps.length > MAX_NESTING) {
      const excess =
        nodes > MAX_INTERFACE_NODES
          ? `has more than ${MAX_INTERFACE_NODES} members and elements`
          : `nests more than ${MAX_NESTING} levels deep`;
      throw new ShaderError('too-large', `the interface ${excess} at \`${trail.path}\``, trail.span ?? file);
    }
    if (type.kind === 'struct') {
      type.members.forEach((member, index) => {
        const steps = [...trail.steps, { from: type, index }];
        visit(member.type, enter(trail, steps, member, member.name || `_m${index}`));
      });
    } else if (trail.attributes.builtIn !== undefined) {
      // A built-in inside a located wrapper takes no location, and only its own declaration can give it one.
      const { location } = trail.declarations.at(-1)?.attributes ?? {};
      leaves.push(leafAt(trail, type, location));
    } else if (type.kind === 'array' || type.kind === 'matrix') {
      const element: IoType =
        type.kind === 'array' ? type.element : { kind: 'vector', scalar: type.scalar, width: type.rows };
      for (let index = 0; index < (type.kind === 'array' ? type.length : type.columns); index++) {
        visit(element, enterElement(trail, type, index));
      }
    } else {
      const count = locationCount(type);
      leaves.push(leafAt(trail, type, take(trail.inner, count), take(trail.outer, count)));
    }
  }

  for (const variable of variables) {
    const start: Trail = {
      variable,
      steps: [],
      declarations: [],
      path: '',
      attributes: {},
      offset: 0,
      span: undefined,
      inner: undefined,
      outer: undefined,
    };
    visit(variable.type, enter(start, [], variable, labelOf(variable)));
  }
  return leaves;
}

const walked = new WeakMap<object, readonly Leaf[]>();

function walkOnce(key: object, variables: readonly Variable[], file: string): readonly Leaf[] {
  const leaves = walked.get(key) ?? walk(variables, file);
  walked.set(key, leaves);
  return leaves;
}

/** The same objects at every call, so that a leaf can be a map's key. */
export function leavesOf(entryPoint: EntryPoint, direction: Direction): readonly Leaf[] {
  return walkOnce(entryPoint[direction], entryPoint[direction], entryPoint.file);
}

export function recordLeaves(record: BufferRecord): readonly Leaf[] {
  return walkOnce(record, [record.variable], record.variable.name);
}
