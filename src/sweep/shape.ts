// A shape is one pipeline's interfaces, as plain data. One tree stands for both sides of a boundary, and marks where
// the reader departs from the writer, so that no edit can make the two disagree by accident. Nothing in it has a name
// or a location: those follow from the order, and equal shapes are equal JSON.
import { locationCount } from '../interface/leaves.js';
import type { Stage } from '../interface/module.js';
import type { Attributes, MatrixType, VectorType } from '../interface/types.js';

export const SHAPE_LANGUAGES = ['glsl', 'hlsl', 'slang', 'wgsl', 'msl'] as const;
export type ShapeLanguage = (typeof SHAPE_LANGUAGES)[number];

export interface ShapeStruct {
  readonly kind: 'struct';
  readonly members: readonly Field[];
  /** A GLSL interface block. */
  readonly block?: boolean;
  /** The locations are on its members, not on what holds it. */
  readonly numbered?: boolean;
  /** Its members are numbered from 0, as if it were a whole interface, and what holds it has a location too. */
  readonly stale?: boolean;
}

export type ShapeType =
  | VectorType
  | MatrixType
  | { readonly kind: 'array'; readonly element: ShapeType; readonly length: number }
  | ShapeStruct;

/** A variable or a member. */
export interface Field extends Pick<Attributes, 'interpolation' | 'sampling' | 'rate' | 'component'> {
  readonly type: ShapeType;
  /** Locations left free before it. */
  readonly gap?: number;
  /** It takes its location after its siblings. */
  readonly late?: boolean;
  /** It takes the components after those of the field before. */
  readonly packed?: boolean;
  /** The reader's vector has only this many components. */
  readonly narrowed?: number;
  /** The reader does not declare it. */
  readonly unread?: boolean;
  /** The reader declares it and never looks at it. */
  readonly ignored?: boolean;
  /** The reader declares it ahead of its siblings. */
  readonly moved?: boolean;
  /** Only the reader states its interpolation. */
  readonly oneSided?: boolean;
}

/** What passes between two stages, from the vertex buffers, or to the colour targets. */
export interface Port {
  readonly fields: readonly Field[];
  /** The source states no locations. */
  readonly implicit?: boolean;
  /** A composite is counted as one location, as some compilers count it. */
  readonly dense?: boolean;
  /** The reader takes each field as a parameter of its own. */
  readonly loose?: boolean;
  /** The position lies in a struct of its own. */
  readonly nestedPosition?: boolean;
}

/**
 * - `helpers`: inputs are read and outputs written by other functions than the entry point.
 * - `early-return`: the entry point returns ahead of code that would spoil its outputs.
 * - `dynamic-index`: arrays and matrices are indexed by values that are known only at run time.
 * - `copies`: composites are loaded and stored whole, through local variables of their types.
 * - `one-file`: all stages are in one source, and share the structs that are alike.
 * - `leftover`: a struct that is no longer IO still has its attributes.
 * - `plain-arrays`: MSL arrays are C's, not `array<T, N>`.
 */
export const CODING_STYLES = [
  'helpers',
  'early-return',
  'dynamic-index',
  'copies',
  'one-file',
  'leftover',
  'plain-arrays',
] as const;
export type CodingStyle = (typeof CODING_STYLES)[number];

export interface Shape {
  readonly language: ShapeLanguage;
  /** A `compute` stage is an MSL kernel that passes records to the vertex stage, as in Metal's tessellation. */
  readonly stages: readonly Stage[];
  /** The inputs of each stage, and then the colours. */
  readonly ports: readonly Port[];
  readonly styles: readonly CodingStyle[];
}

export type PortRole = 'attributes' | 'varyings' | 'records' | 'colors';

/** Where a port lies. */
export interface PortBoundary {
  readonly role: PortRole;
  readonly writer: Stage | undefined;
  readonly reader: Stage | undefined;
}

export function boundaryAt(stages: readonly Stage[], port: number): PortBoundary {
  const [writer, reader] = [stages[port - 1], stages[port]];
  const role = !writer ? 'attributes' : !reader ? 'colors' : writer === 'compute' ? 'records' : 'varyings';
  return { role, writer, reader };
}

/** Whether the stage takes all the vertices of its primitive at once. */
export function readsArrays(stage: Stage | undefined): boolean {
  return stage === 'tessellation-control' || stage === 'tessellation-evaluation' || stage === 'geometry';
}

export function vector(scalar: VectorType['scalar'], width: number): VectorType {
  return { kind: 'vector', scalar, width };
}

/** The type inside any arrays. */
export function coreOf(type: ShapeType): Exclude<ShapeType, { kind: 'array' }> {
  return type.kind === 'array' ? coreOf(type.element) : type;
}

export function withCore(type: ShapeType, core: ShapeType): ShapeType {
  return type.kind === 'array' ? { ...type, element: withCore(type.element, core) } : core;
}

export function membersOf({ type }: Field): readonly Field[] {
  const core = coreOf(type);
  return core.kind === 'struct' ? core.members : [];
}

export function withMembers(field: Field, members: readonly Field[]): Field {
  const core = coreOf(field.type);
  return core.kind === 'struct' ? { ...field, type: withCore(field.type, { ...core, members }) } : field;
}

/** Depth first. */
export function allFields(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [field, ...allFields(membersOf(field))]);
}

/** Whether the reader looks at any of it. */
export function isRead(field: Field): boolean {
  const members = membersOf(field);
  return !field.unread && !field.ignored && (members.length === 0 || members.some(isRead));
}

/** How many locations it spans. */
export function footprint(type: ShapeType): number {
  switch (type.kind) {
    case 'vector':
      return locationCount(type);
    case 'matrix':
      return type.columns;
    case 'array':
      return type.length * footprint(type.element);
    case 'struct':
      return placesOf(type.members).span;
  }
}

export interface FieldLocation {
  /** From the start of the port or the struct. */
  readonly location: number;
  readonly component: number | undefined;
}

/** The place of each field, and how many locations they span together. */
export function placesOf(fields: readonly Field[], dense = false): { places: FieldLocation[]; span: number } {
  const places: FieldLocation[] = [];
  let span = 0;
  for (const late of [false, true]) {
    for (const [index, field] of fields.entries()) {
      if (Boolean(field.late) !== late) continue;
      const [before, place] = [fields[index - 1], places[index - 1]];
      const core = before && coreOf(before.type);
      const joined = field.packed && place && core?.kind === 'vector';
      const location = joined ? place.location : span + (field.gap ?? 0);
      places[index] = { location, component: joined ? (place.component ?? 0) + core.width : field.component };
      const counted = dense && !(field.type.kind === 'struct' && field.type.numbered);
      span = Math.max(span, location + (counted ? 1 : footprint(field.type)));
    }
  }
  return { places, span };
}
