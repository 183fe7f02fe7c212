// Whether a refusal is in the words that a scene expects. Only the compiler's own words count: `location.wgsl` says
// nothing about locations, and nor does a header of that name or a line of source that the compiler quotes.
import { extname } from 'node:path';
import { runInNewContext } from 'node:vm';
import { reportsCrash } from '../compilers/crash.js';
import { filesNamedBy } from '../compilers/includes.js';
import { QUOTED_SOURCE } from '../compilers/refusals.js';
import type { ShaderSource } from '../compilers/source.js';

const PATTERN_TIMEOUT = 2000;

type Range = readonly [start: number, end: number];

/** Where the name stands, other than as a part of a longer word. */
function rangesOf(name: string, message: string): Range[] {
  const ranges: Range[] = [];
  for (let at = message.indexOf(name); at >= 0 && name; at = message.indexOf(name, at + 1)) {
    const end = at + name.length;
    if (!/[a-z]/i.test(message.charAt(at - 1) + message.charAt(end))) ranges.push([at, end]);
  }
  return ranges;
}

/** Undefined if the pattern takes too long to match. */
export function matchesRefusal(
  pattern: RegExp,
  message: string,
  shaders: readonly ShaderSource[],
): boolean | undefined {
  if (reportsCrash(message)) return false;
  const spelt = pattern.source.replaceAll('\\', '').toLowerCase();
  const characters = message.split('');
  const ignored = Array.from(
    message.matchAll(QUOTED_SOURCE),
    ({ index, 0: text }): Range => [index, index + text.length],
  );
  for (const name of new Set(shaders.flatMap(filesNamedBy))) {
    // A name is blanked, or `.*location` would find it. A pattern such as `a\.frag:3: error` needs it, though.
    const isMeant = extname(name) !== '' && spelt.includes(extname(name).toLowerCase());
    for (const [start, end] of rangesOf(name, message)) {
      ignored.push([start, end]);
      if (!isMeant) for (let at = start; at < end; at++) characters[at] = message.charAt(at).replace(/\p{L}/u, '_');
    }
  }
  let matches: RegExpExecArray[];
  try {
    // Only for the time limit: a pattern can backtrack for ever.
    const scope = { message: characters.join(''), pattern: new RegExp(pattern, `${pattern.flags}g`) };
    matches = runInNewContext('[...message.matchAll(pattern)]', scope, { timeout: PATTERN_TIMEOUT });
  } catch {
    return undefined;
  }
  return matches.some(
    ({ index, 0: text }) => !ignored.some(([start, end]) => index >= start && index + text.length <= end),
  );
}
