// The checker's verdict on one capture.
import { type Diagnostic, diagnose, faultOf, isError, summarize } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';
import { checkPipeline } from '../targets/check.js';
import { type Capture, type Conversion, type Unknown, unknownOfMsl } from './capture.js';
import { conversionFaults, spirvFaults } from './moltenvk/check.js';

export const CHECK_VERDICTS = ['ok', 'warning', 'error', 'unknown'] as const;
export type CheckVerdict = (typeof CHECK_VERDICTS)[number];

export interface Checked {
  readonly verdict: CheckVerdict;
  /** Why it is `unknown`. */
  readonly unknown?: Unknown;
  readonly diagnostics: readonly Diagnostic[];
}

export function verdictOn(diagnostics: readonly Diagnostic[]): CheckVerdict {
  return diagnostics.some(isError) ? 'error' : diagnostics.length > 0 ? 'warning' : 'ok';
}

export const GUESS = 'these stages were paired by the names of their files, which is a guess';

const withGuess = (cause?: string | null): string => (cause ? `${cause}; ${GUESS}` : GUESS);

/** A fault that no stage has by itself may only show that the stages do not belong together. */
function admitGuess(diagnostics: readonly Diagnostic[], { stages }: Capture, target: TargetName): Diagnostic[] {
  const alone = new Set(stages.flatMap((stage) => checkPipeline([stage], target)).map(summarize));
  return diagnostics.map((each) => (alone.has(summarize(each)) ? each : { ...each, cause: withGuess(each.cause) }));
}

function unjudged(unknown: Unknown, target: TargetName): Checked {
  const diagnostics = (unknown.errors ?? []).map((error) => diagnose(faultOf(error), target));
  return { verdict: 'unknown', unknown, diagnostics };
}

/** Metal judges the MSL. MoltenVK judges the SPIR-V, and whatever MSL there is. An error that is proven stands either way. */
function checkDump(capture: Capture, conversions: readonly Conversion[], target: 'metal' | 'moltenvk'): Checked {
  const diagnostics = [
    ...conversionFaults(conversions),
    ...(target === 'moltenvk' ? spirvFaults(conversions, target) : []),
  ].map((fault) => diagnose(capture.guessed ? { ...fault, cause: withGuess(fault.cause) } : fault, target));
  const unknown = target === 'metal' ? unknownOfMsl(conversions) : capture.unknown;
  return unknown && !diagnostics.some(isError)
    ? unjudged(unknown, target)
    : { verdict: verdictOn(diagnostics), diagnostics };
}

export async function checkCapture(capture: Capture, target: TargetName): Promise<Checked> {
  const { stages, state, conversions, guessed, unknown } = capture;
  if (conversions && (target === 'metal' || target === 'moltenvk')) return checkDump(capture, conversions, target);
  if (unknown) return unjudged(unknown, target);
  const found = checkPipeline(stages, target, state);
  return {
    verdict: verdictOn(found),
    diagnostics: guessed && found.length > 0 ? admitGuess(found, capture, target) : found,
  };
}
