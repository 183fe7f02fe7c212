// A finding as reports and baselines know it, whichever command found it.
import type { Backend } from '../../job/runner.js';
import type { FindingKind } from '../symptom.js';

export interface FindingRecord {
  /** One line. */
  readonly summary: string;
  /** The path of the scene in its folder. */
  readonly scene: string;
  readonly kind: FindingKind;
  readonly backend: Backend;
  readonly compiler: string;
  /** Its symptom's. */
  readonly signature: string;
  /** What it takes to show it. One with the same signature and all of these is taken to have the same cause. */
  readonly needs: readonly string[];
  /** Where a baseline is in use: whether it lists this one. */
  readonly known?: boolean;
}

/** How far a search for findings has come. */
export interface Progress {
  readonly done: number;
  /** Absent where it is not known until the end. */
  readonly planned?: number;
  readonly failed: number;
  readonly findings: number;
}
