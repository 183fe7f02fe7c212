import { isInteger, type Scalar } from '../../interface/types.js';
import { type Channel, formatOf } from '../../job/formats.js';

/** What a shader must declare for a format, in the terms of `scalarClass`. */
export function numericTypeOf(scalar: Scalar): 'float' | 'sint' | 'uint' {
  if (!isInteger(scalar)) return 'float';
  return scalar.startsWith('i') ? 'sint' : 'uint';
}

/** None where the format is unknown. */
export function channelsOf(format: string | undefined): readonly Channel[] {
  return (format === undefined ? undefined : formatOf(format).aspects.color?.channels) ?? [];
}
