// What a translation is given, and what it gives back. It knows no job and no device.
import { range } from '../base/collections.js';
import type { Code, ConstantValue, EntryPoint, PipelineStage, Resource, ResourceType } from '../interface/module.js';

/** One stage, already legal on the target that it is translated for. */
export interface StageShader extends PipelineStage {
  readonly constants: readonly ConstantValue[];
}

export type BindingPoint = Pick<Resource, 'set' | 'binding'>;

/** What is known of what one descriptor holds. A translation holds for anything that agrees with it. */
export interface DescriptorFacts {
  /** The bytes from `start` up to `end` of a buffer that has `size`. Equal `id`s are one buffer. */
  readonly buffer?: { readonly id: number; readonly start: number; readonly end: number; readonly size: number };
  readonly image?: { readonly format: string; readonly isColor: boolean; readonly layers: number };
  /** Whether the sampler has a compare function. */
  readonly compares?: boolean;
}

/** In the source's numbering. */
export interface LayoutBinding extends ResourceType, BindingPoint {
  readonly descriptors: readonly DescriptorFacts[];
}

/** How one stage is to be bound and drawn. */
export interface Layout {
  readonly bindings: readonly LayoutBinding[];
  /** In bytes. */
  readonly uniformBufferLimit: number;
  /** These decide whether a point size, a depth or stencil output, or an early test can have any effect. */
  readonly points: boolean;
  readonly multisampled: boolean;
  readonly depth: boolean;
  readonly stencil: boolean;
  /** SPIR-V only: pass f16 between stages as f32, for a device that has no `storageInputOutput16`. */
  readonly widenHalves?: boolean;
  /** WGSL only: the group and binding of each variable that is declared. Default: group 0, in order. */
  place?(origin: Origin, type: ResourceType): BindingPoint;
}

export interface DescriptorOrigin extends BindingPoint {
  /** The descriptor as it is, or only its image, its sampler, or the whole buffer that it is a part of. */
  readonly kind: 'descriptor' | 'image' | 'sampler' | 'buffer';
  readonly element: number;
}

/** What must be bound for the translation. `buffer-sizes` holds the bytes of each storage buffer, by its index. */
export type Origin = DescriptorOrigin | { readonly kind: 'push-constants' } | { readonly kind: 'buffer-sizes' };

/** In the translation's numbering. */
export interface MappedBinding extends ResourceType, BindingPoint {
  readonly origin: Origin;
  /** How many descriptors follow each other from the origin's on. Default: 1. */
  readonly count?: number;
  /** The bytes of a buffer to bind. Default: all. */
  readonly size?: number;
}

export interface Translated {
  readonly code: Code;
  readonly entryPoint: string;
  /** Absent where every resource keeps its number. */
  readonly bindingMap?: readonly MappedBinding[];
  /** Where the code no longer states it. */
  readonly workgroupSize?: readonly [number, number, number];
  /** MSL only: the code, as it was read back. */
  readonly read?: PipelineStage;
}

/** WebGPU's default. */
const UNIFORM_BYTES = 65536;

/** For a translation that must hold for whatever is bound, so it leaves out no output. */
export function openLayout({ resources }: EntryPoint, place?: Layout['place']): Layout {
  // Where an image and its sampler are declared apart at one binding, the image says what is bound.
  const ordered = resources.toSorted((a, b) => Number(a.kind === 'sampler') - Number(b.kind === 'sampler'));
  return {
    bindings: ordered.map((each) => ({ ...each, descriptors: range(each.count || 1).map(() => ({})) })),
    ...{ place, uniformBufferLimit: UNIFORM_BYTES },
    ...{ points: false, multisampled: true, depth: true, stencil: true },
  };
}

export function bindingAt<T extends BindingPoint>(bindings: readonly T[], point: BindingPoint): T | undefined {
  return bindings.find(({ set, binding }) => set === point.set && binding === point.binding);
}
