// Where a probe's codes are written, and where each input's value is then found. Which output feeds which input is
// not in it, since that is measured.
import type { Stage } from '../interface/module.js';
import type { ProbeBody } from '../interface/probe.js';
import type { PrimitiveState } from '../job/state.js';
import type { RecordEnd } from '../targets/records.js';
import type { Corner } from './codes.js';
import type { Component } from './components.js';
import type { Port } from './fixed-function.js';
import type { ProbeFunction } from './functions.js';

/** Vertices, invocations or threads that write a row of their own. Two would show a wrong stride; a triangle has three. */
export const ROWS = 3;

export interface Writer {
  readonly outputs: readonly Component[];
  /** The code of the n-th output's e-th element is `firstCode + n * elements + e`. */
  readonly firstCode: number;
  /** 1 where all vertices send the same code, since they are interpolated or may arrive in any order. */
  readonly elements: number;
}

/** Where a value that arrived is found. */
export type Readback =
  | { readonly kind: 'report' | 'depth'; readonly word: number }
  | { readonly kind: 'target'; readonly target: number; readonly channel: number };

export interface Input extends Component {
  /** One for each vertex that is read. */
  readonly readbacks: readonly Readback[];
  /**
   * The output that bears its name; for an attribute or a target, that has its place. Where that output is too narrow
   * to have this component, it stands for the whole output, and is none of the writer's.
   */
  readonly namesake: Component | undefined;
}

export interface Boundary {
  /** The side that reads. */
  readonly stage: Stage | 'color-target';
  readonly writer: Writer;
  readonly inputs: readonly Input[];
  /** The buffer that it passes through, on Metal. It has no writer if the stage before does not bind it. */
  readonly link?: { readonly reader: RecordEnd; readonly writer?: RecordEnd };
}

export interface ProbeStage extends ProbeFunction {
  readonly body: ProbeBody;
  readonly writer: Writer;
  readonly tableWord: number;
}

export interface ProbePlan extends Pick<PrimitiveState, 'provokingVertex'> {
  readonly stages: readonly ProbeStage[];
  readonly boundaries: readonly Boundary[];
  readonly attributes: readonly Port[];
  readonly attributeWriter: Writer;
  readonly targets: readonly Port[];
  readonly corners: readonly Corner[];
  /** Pixels in a row, each under a primitive of its own; more than one where vertex inputs are relayed. */
  readonly width: number;
  readonly primitives: number;
  /** The vertices that the first stage is given for each primitive. */
  readonly inputVertices: number;
  readonly passes: number;
  readonly tableWords: number;
  readonly reportWords: number;
  /** What is not probed, and why. */
  readonly notes: readonly string[];
  /** Whether one of the notes is about all that a stage reads in some way. Then no verdict is `sound`. */
  readonly hasGap: boolean;
}
