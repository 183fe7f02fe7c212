// In a MoltenVK dump, each stage's SPIR-V is the reference, and the MSL beside it the subject.
import type { Conversion } from '../captures/capture.js';
import { finishedCompiler } from '../compilers/finished.js';
import type { LoadedStage } from '../prepare/load.js';
import type { Subject } from './subjects.js';

const NAME = 'moltenvk';
/** As SPIRV-Cross writes it. */
const FLIP = /gl_Position\.y = -\(/;

export function subjectOfDump(conversions: readonly Conversion[], { harness }: Subject): Subject {
  const codes = new Map(conversions.flatMap(({ stage, msl }) => (msl ? [[stage, msl.module.code] as const] : [])));
  const flipsY = [...codes.values()].some((code) => FLIP.test(String(code)));
  return {
    harness,
    use: { name: NAME, version: 'as dumped' },
    compiler: finishedCompiler(NAME, { to: 'msl', flipsY, codes }),
  };
}

/** Why a stage's MSL cannot be run against its SPIR-V, if it cannot. */
export function obstacleIn(
  conversions: readonly Conversion[],
  { entryPoint: { stage } }: LoadedStage,
): string | undefined {
  const { msl, status, unknown, file } = conversions.find((each) => each.stage === stage) ?? {};
  if (unknown) return unknown.reason;
  if (!msl)
    return status === 'failed' ? `MoltenVK could not convert it, and left ${file} empty` : 'the dump has no MSL for it';
  const passesRecords = conversions.some((each) => each.stage === 'tessellation-control') && stage !== 'fragment';
  return passesRecords
    ? "its MSL is one of MoltenVK's three passes for tessellation, which `check` and `probe` test"
    : undefined;
}
