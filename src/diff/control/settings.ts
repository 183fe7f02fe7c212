// A control is the source with checks added. It is run several times with other settings, and a value that then
// changes is one that no compiler can be held to. This is the buffer that it takes its settings from and reports to.

/** Indices of words. A flag for each site follows them, and the log ends the buffer. */
export const WORDS = {
  poisonFloat: 0,
  poisonInteger: 1,
  noiseSeed: 2,
  noiseScale: 3,
  logCapacity: 4,
  met: 5,
  invocations: 6,
  logged: 7,
  length: 8,
  flags: 9,
} as const;

/** The words of one entry in the log of accesses to memory that invocations share. */
export const ENTRY = { site: 0, invocation: 1, group: 2, epoch: 3, address: 4, value: 5, size: 6 } as const;

/** What a control can meet. Each has the bit of its index in the word `met`. */
export const CAUSES = [
  'an unset variable or output',
  'a read out of bounds',
  'an operation with no defined result',
  'a race between invocations',
  'what differs between devices',
  'precision',
  "the reference's driver, which is not consistent",
  'a write out of bounds',
  'an index far out of bounds',
  'a barrier that only some invocations reach',
  'a loop that runs too long',
] as const;

export type Cause = (typeof CAUSES)[number];

/** After one of these, no value of the trial can be judged. */
export const FATAL_CAUSES: readonly Cause[] = [
  'a barrier that only some invocations reach',
  'a write out of bounds',
  'an index far out of bounds',
  'a loop that runs too long',
];

export const bitOf = (cause: Cause): number => 1 << CAUSES.indexOf(cause);

/** The bits of a site's flag: poison what it gives, and poison what it stores. */
export const [POISON_RESULT, POISON_OPERAND] = [1, 2];

/** A place in a control that the settings can poison. */
export type Site =
  /** `needsOthers` says that devices agree on it where one invocation runs alone. */
  | { readonly kind: 'device'; readonly needsOthers?: boolean }
  /** The end of the entry point, which logs how many barriers were passed. */
  | { readonly kind: 'end'; readonly stage: string }
  | {
      readonly kind: 'load' | 'store' | 'atomic';
      /** Equal for the accesses to one variable. */
      readonly memory: string;
      /** In scalars. */
      readonly size: number;
      /** Each workgroup or patch has memory of its own, and `unset` says that it starts undefined. */
      readonly local: boolean;
      readonly unset: boolean;
      /** Equal for atomics whose order makes no difference to what is left. */
      readonly commutes?: string;
    };

export type Access = Extract<Site, { memory: string }>;

export interface Settings {
  /** What stands in for an undefined value. */
  readonly poison?: readonly [float: number, integer: number];
  /** A scale of 1 and of -1 give opposite errors. */
  readonly noise?: readonly [seed: number, scale: number];
  readonly logCapacity?: number;
  readonly flags?: readonly number[];
}

export function headerOf(
  { poison = [0, 0], noise = [0, 0], logCapacity = 0, flags = [] }: Settings,
  sites: number,
): Uint8Array {
  const words = new Uint32Array(WORDS.flags + sites);
  const floats = new Float32Array(words.buffer);
  [floats[WORDS.poisonFloat], words[WORDS.poisonInteger]] = poison;
  [words[WORDS.noiseSeed], floats[WORDS.noiseScale]] = noise;
  words[WORDS.logCapacity] = logCapacity;
  words[WORDS.length] = words.length + logCapacity * ENTRY.size;
  words.set(flags, WORDS.flags);
  return new Uint8Array(words.buffer);
}
