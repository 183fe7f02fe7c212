import { UserError } from '../base/errors.js';
import { type Diagnostic, diagnose, type Fault, summarize } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';

/** A repair would need a guess. Each diagnostic names one such place. */
export class LegalizeError extends UserError {
  override readonly name = 'LegalizeError';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(`cannot legalize without guessing:\n${diagnostics.map(summarize).join('\n')}`);
  }
}

export function refuseAny(faults: readonly Fault[], target: TargetName): void {
  if (faults.length > 0) throw new LegalizeError(faults.map((fault) => diagnose(fault, target)));
}
