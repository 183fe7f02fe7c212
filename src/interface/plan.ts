import type { BufferRecord, EntryPoint } from './entry-point.js';
import type { Leaf } from './leaves.js';
import type { Attributes, Scalar } from './types.js';

/** A leaf's place in a slot: its components are the slot's from `offset` on. */
export interface Part {
  readonly leaf: Leaf;
  readonly offset: number;
}

/**
 * One scalar or vector of the new, flat interface. It is wider than its leaf where an input is widened. Only SPIR-V
 * has slots of several parts, where components that share a location are merged, and never on an arrayed variable.
 * Components of an output that no part covers are zero.
 */
export interface Slot {
  /** An identifier made from the leaf's path, unique on its side. The dialect still has to avoid its own keywords. */
  readonly name: string;
  readonly scalar: Scalar;
  readonly width: number;
  /** Exactly what to write on the new declaration. An MSL varying has `user`, or is matched by `name` if it has none. */
  readonly attributes: Attributes;
  readonly parts: readonly [Part, ...Part[]];
}

export interface SidePlan {
  /**
   * - `keep`: the declarations are right as they stand.
   * - `decorate`, SPIR-V only: the variables stay, and each takes the attributes of its first leaf's slot.
   * - `flatten`: the slots replace the declarations. SPIR-V's built-in variables stay as they are.
   */
  readonly action: 'keep' | 'decorate' | 'flatten';
  /** Every leaf is a part of exactly one, built-ins too, whatever the action. */
  readonly slots: readonly Slot[];
  /** The inputs that another output feeds than before. */
  readonly relinked?: readonly { readonly input: Leaf; readonly from: Leaf; readonly to: Leaf }[];
}

/** The layout that a reader's record must have to line up with its writer's. Its leaves keep their types. */
export interface RecordPlan {
  readonly record: BufferRecord;
  readonly stride: number;
  /** The new byte offset of each of `recordLeaves(record)`, in that order. They need not ascend. */
  readonly offsets: readonly number[];
}

export interface EntryPlan {
  readonly entryPoint: EntryPoint;
  readonly inputs: SidePlan;
  readonly outputs: SidePlan;
  readonly records: readonly RecordPlan[];
  /** A vertex stage only: negate the Y of the position that it writes. */
  readonly flipY: boolean;
  /** A vertex stage only: write a point size of one pixel. In a text dialect its outputs are then flattened. */
  readonly addsPointSize?: boolean;
  /**
   * A vertex stage only: its position is taken from a new attribute at this location. The output slots then hold its
   * built-ins as varyings, and in a text dialect both sides are flattened.
   */
  readonly positionAttribute?: number;
}
