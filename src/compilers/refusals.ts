// What a compiler's refusal says of its cause.

/** It lacks a feature. A configured compiler may have other words. */
export const LACKS =
  /cannot emit|not (yet |currently )?(supported|implemented)|un(implemented|supported)|(does not|doesn't) support/i;

/** It caught its own fault. */
export const INTERNAL_ERROR =
  /panicked|internal (compiler )?error(?!: compilation succeeded)|assert(ion)? fail|segmentation fault|compilation aborted/i;

/** A line of source that a compiler shows: one that is underlined, or that has its number in a margin. */
export const QUOTED_SOURCE = /^.*(?=\n[ \t~]*\^)|^ *\d+ +[│|].*/gm;

/** In the forms of most compilers, and in vkd3d's: `W5302:`, and the `fixme:` of its log. */
const REMARK = /\b(warning|note)\b[^:]{0,8}:|\bW\d{4}:|:(fixme|warn):/i;
const ERROR = /\berror\b[^:]{0,8}:|\bE\d{4}:/i;

/** Less its warnings and notes, which may speak of anything. */
export function withoutRemarks(message: string): string {
  const isRemark = (line: string): boolean => REMARK.test(line.split(ERROR, 1)[0] ?? '');
  return message
    .split(/\r?\n/)
    .filter((line) => !isRemark(line))
    .join('\n');
}
