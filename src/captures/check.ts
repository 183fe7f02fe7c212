// The checker's verdict on one capture.
import { type Diagnostic, diagnose, faultOf, isError, summarize } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';
import { checkPipeline } from '../targets/check.js';
import type { Capture } from './capture.js';

export const CHECK_VERDICTS = ['ok', 'warning', 'error', 'unknown'] as const;
export type CheckVerdict = (typeof CHECK_VERDICTS)[number];

export interface Checked {
  readonly verdict: CheckVerdict;
  /** Why it is `unknown`. */
  readonly reason?: string;
  readonly diagnostics: readonly Diagnostic[];
}

export function verdictOn(diagnostics: readonly Diagnostic[]): CheckVerdict {
  return diagnostics.some(isError) ? 'error' : diagnostics.length > 0 ? 'warning' : 'ok';
}

export const GUESS = 'these stages were paired by the names of their files, which is a guess';

/** A fault that no stage has by itself may only show that the stages do not belong together. */
function admitGuess(diagnostics: readonly Diagnostic[], { stages }: Capture, target: TargetName): Diagnostic[] {
  const alone = new Set(stages.flatMap((stage) => checkPipeline([stage], target)).map(summarize));
  return diagnostics.map((each) =>
    alone.has(summarize(each)) ? each : { ...each, cause: each.cause ? `${each.cause}; ${GUESS}` : GUESS },
  );
}

export async function checkCapture(capture: Capture, target: TargetName): Promise<Checked> {
  const { stages, state, guessed, unknown } = capture;
  if (unknown) {
    const diagnostics = (unknown.errors ?? []).map((error) => diagnose(faultOf(error), target));
    return { verdict: 'unknown', reason: unknown.reason, diagnostics };
  }
  const found = checkPipeline(stages, target, state);
  return {
    verdict: verdictOn(found),
    diagnostics: guessed && found.length > 0 ? admitGuess(found, capture, target) : found,
  };
}
