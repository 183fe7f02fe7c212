// What is known of a pipeline beside its shaders. A field that is absent is unknown, and no rule may assume it.
import type { ConstantValue, Stage } from '../interface/module.js';
import type { Blend, PrimitiveState, Topology } from '../job/state.js';

export interface VertexAttributeState {
  readonly location: number;
  /** A name in `job/formats.ts`. Absent for a format that is not there. */
  readonly format?: string;
  /** The number and the stride in bytes of its vertex buffer. */
  readonly binding?: number;
  readonly stride?: number;
}

export interface ColorTargetState {
  /** A name in `job/formats.ts`. Absent for a format that is not there. */
  readonly format?: string;
  /** Red 1, green 2, blue 4, alpha 8. */
  readonly writeMask?: number;
  readonly blend?: Blend;
}

export interface PipelineState {
  readonly topology?: Topology;
  readonly provokingVertex?: PrimitiveState['provokingVertex'];
  /** Every vertex attribute. */
  readonly attributes?: readonly VertexAttributeState[];
  /** By location; null leaves a gap. */
  readonly targets?: readonly (ColorTargetState | null)[];
  /** The format of the depth and stencil attachment; null if there is none. */
  readonly depthStencil?: string | null;
  readonly rasterizerDiscard?: boolean;
  /** Every constant that is set, for each stage. */
  readonly constants?: Readonly<Partial<Record<Stage, readonly ConstantValue[]>>>;
}
