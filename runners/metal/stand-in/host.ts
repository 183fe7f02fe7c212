// What the stand-in's library asks of its MSL compiler. Both are plain data, since they are in different processes.

/** A source and the name of a function in it. */
export type NamedFunction = readonly [text: string, name: string];

export type Question =
  /** With no name, it only judges the source. `constants` has a line for each: its index, its type and its bits. */
  | { readonly kind: 'compile'; readonly text: string; readonly name: string | null; readonly constants: string }
  | { readonly kind: 'link'; readonly functions: readonly NamedFunction[] };

export type Answer =
  /** `module` is the shared object, where a function was named. */
  | { readonly kind: 'accepted'; readonly module?: Uint8Array }
  | { readonly kind: 'rejected' | 'unsupported'; readonly reason: string };

export type Host = (question: Question) => Answer;
