// WGSL that Dawn takes and that `wesl` or naga does not, as text of the same length that means the same:
//
//   @builtin(frag_depth, less)      @builtin(frag_depth      )
//   a--b                            a +b
//   fn f() @diagnostic(off, x) {    fn f()                     {
import { WeslStream } from 'wesl/core';
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText } from '../../interface/source.js';
import { applyEdits, type Edit, type Range } from '../text/edits.js';

type WeslToken = NonNullable<ReturnType<WeslStream['nextToken']>>;

export interface Plain {
  readonly text: string;
  /** The depth mode that was taken out of a `@builtin`, by the offset of its `@`. */
  readonly depthModes: ReadonlyMap<number, string>;
}

const DEPTH_MODES = ['less', 'greater'];

/** Up to the first that is malformed, which the parser then reports. */
function tokensOf(text: string): WeslToken[] {
  const [stream, tokens] = [new WeslStream(text, false), [] as WeslToken[]];
  try {
    for (let token = stream.nextToken(); token; token = stream.nextToken()) tokens.push(token);
  } catch {
    // The parser meets the same fault, and gives its place.
  }
  return tokens;
}

const rangeOf = ({ start, end }: WeslToken): Range => ({ start, end });

/** `requires` goes too with `directives`: naga refuses the name of a feature that it lacks, even where that is unused. */
export function plainWgsl(source: SourceText, directives = false): Plain {
  const tokens = tokensOf(source.text);
  const textAt = (at: number): string => tokens[at]?.text ?? '';
  const edits: Edit[] = [];
  const depthModes = new Map<number, string>();

  /** Blanks the tokens from `at` up to and with the next `last`, and returns the index of that. */
  function blank(at: number, last: string): number {
    let end = at;
    while (end < tokens.length && textAt(end) !== last) end++;
    for (const token of tokens.slice(at, end + 1))
      edits.push({ ...rangeOf(token), text: ' '.repeat(token.text.length) });
    return end;
  }

  let [braces, inHeader] = [0, false];
  for (let at = 0; at < tokens.length; at++) {
    const [token, previous] = [tokens[at] as WeslToken, tokens[at - 1]];
    const mode = token.text === '@' && textAt(at + 1) === 'builtin' && textAt(at + 4) === ',' && tokens[at + 5];
    if (mode && mode.kind === 'word') {
      if (textAt(at + 3) !== 'frag_depth' || !DEPTH_MODES.includes(mode.text)) {
        const reason = 'only `frag_depth` takes a second argument, which is `less` or `greater`';
        throw new ShaderError('invalid-attribute', reason, { source, ...rangeOf(mode) });
      }
      depthModes.set(token.start, mode.text);
      at = blank(at + 4, mode.text);
    } else if (token.text === '--' && !/^[;)]$/.test(textAt(at + 1))) {
      const isBinary = previous?.kind === 'word' || previous?.kind === 'number' || /^[)\]]$/.test(textAt(at - 1));
      edits.push({ ...rangeOf(token), text: isBinary ? ' +' : '  ' });
    } else if (token.text === '@' && inHeader && textAt(at + 1) === 'diagnostic') {
      at = blank(at, ')');
    } else if (token.text === 'requires' && directives && braces === 0) {
      at = blank(at, ';');
    } else if (token.text === '{' || token.text === '}') {
      braces += token.text === '{' ? 1 : -1;
      inHeader = false;
    } else {
      inHeader ||= token.text === 'fn' && braces === 0;
    }
  }
  return { text: applyEdits(source, edits), depthModes };
}
