export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

/** Rounds to the nearest half, ties to even. */
export function halfBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const magnitude = Math.abs(value);
  const exponent = Math.min(Math.max(Math.floor(Math.log2(magnitude)), -14), 16);
  const steps = magnitude / 2 ** (exponent - 10);
  const rounded = Math.round(steps) - (steps % 2 === 0.5 ? 1 : 0);
  return (value < 0 || Object.is(value, -0) ? 0x8000 : 0) | Math.min((exponent + 14) * 1024 + rounded, 0x7c00);
}

/** Milliseconds. A longer timer fires at once. */
export const LONGEST_DURATION = 2 ** 31 - 1;
