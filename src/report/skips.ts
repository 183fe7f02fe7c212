// Skips on a terminal: a line for each reason, since a suite may have hundreds of one kind.
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Result } from '../harness/result.js';
import { columnKeyOf } from './outline.js';
import { count } from './pipeline-report.js';

export interface SkipGroup {
  readonly first: Result;
  readonly size: number;
}

const LONGEST_REASON = 400;
/** A file, with any line or entry point. It differs from scene to scene where the reason does not. */
const PLACE = /\S*\w\.[a-z]\w*(:\w+)*(?=[:,;]?(\s|$))/gi;

const reasonOf = ({ message }: Result): string =>
  message.slice(0, LONGEST_REASON).replace(/\n.*/s, '').replace(PLACE, '');

/** On each backend and through each compiler, the commonest reason comes first. */
export function groupSkips(skips: readonly Result[]): SkipGroup[] {
  return [...groupBy(skips, columnKeyOf).values()].flatMap((own) =>
    [...groupBy(own, reasonOf).values()]
      .map((alike) => ({ first: required(alike[0], 'a skip'), size: alike.length }))
      .sort((a, b) => b.size - a.size),
  );
}

/** `not meant for the backend: 20 scenes on dawn, 1 scene on metal`. */
export function countOtherBackends(skips: readonly Result[]): string {
  const counts = Array.from(
    groupBy(skips, ({ backend }) => backend),
    ([backend, own]) => `${count(new Set(own.map(({ scene }) => scene)).size, 'scene')} on ${backend}`,
  );
  return `not meant for the backend: ${counts.join(', ')}`;
}
