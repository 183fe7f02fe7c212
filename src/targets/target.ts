// The questions that a target answers. The checker and the planner hold the algorithms.
import type { DiagnosticCode, Fault } from '../interface/diagnostic.js';
import type { Dialect, EntryPoint, Stage, TargetName } from '../interface/module.js';
import type { StructType } from '../interface/types.js';
import type { Demand } from '../job/job.js';
import type { Topology } from '../job/state.js';
import type { PipelineState } from './pipeline-state.js';
import type { Side } from './side.js';

export interface Target {
  readonly name: TargetName;
  readonly title: string;
  /** The language that it takes. */
  readonly dialect: Dialect;
  readonly stages: readonly Stage[];
  /** Whether structs, arrays, matrices and packed components may stay in a SPIR-V interface, and so must match. */
  readonly keepsComposites: boolean;
  readonly allowsNarrowerInput: boolean;
  /** Whether its rules leave open that a signed integer feeds an unsigned one. */
  readonly toleratesSignMismatch: boolean;
  /** Whether it is unsure that it refuses an input which nothing feeds and nothing reads. */
  readonly toleratesUnusedInput: boolean;
  /** Whether both stages must state the same interpolation. If not, the fragment stage's alone counts. */
  readonly matchesInterpolation: boolean;
  readonly rules: Readonly<Record<'coverage' | 'types' | 'interpolation', string>>;
  /** How many locations the side has. */
  locationLimit(side: Side): number;
  /** The rules of its language, which hold wherever the shader is bound for. */
  declarationFaults(side: Side): Fault[];
  /** What it cannot take of a shader that is legal in another language. */
  translationFaults(side: Side): Fault[];
  /** Limits other than the highest location. */
  budgetFaults(side: Side): Fault[];
  /** What a layer over another API lacks, refuses or converts wrongly. Flattening repairs those that are `automatic`. */
  layerFaults?(entryPoints: readonly EntryPoint[], state: PipelineState): Fault[];
  /** The faults between stages that such a layer repairs by itself. */
  readonly repairs?: readonly DiagnosticCode[];
  /** What the stages need of a device. Absent where every device has all that the checker allows. */
  demandsOf?(entryPoints: readonly EntryPoint[], topology: Topology): Demand[];
  /** Why its language refuses the attributes of a struct that is not IO, member by member. */
  leftoverErrors(struct: StructType): { readonly member: number; readonly reason: string }[];
}
