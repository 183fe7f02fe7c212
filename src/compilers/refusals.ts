// What a compiler's refusal says of its cause.

/** It lacks a feature. A configured compiler may have other words. */
export const LACKS =
  /cannot emit|not (yet |currently )?(supported|implemented)|un(implemented|supported)|(does not|doesn't) support/i;

/** It caught its own fault. */
export const INTERNAL_ERROR =
  /panicked|internal (compiler )?error(?!: compilation succeeded)|assert(ion)? fail|segmentation fault|compilation aborted/i;
