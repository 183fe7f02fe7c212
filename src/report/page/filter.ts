// Which results the filters leave.
import type { PageData, PageResult, PageScene } from '../page-data.js';
import type { Filter, View } from './view.js';

export interface Match {
  readonly scene: PageScene;
  /** Those that the filters ask for. */
  readonly results: readonly PageResult[];
}

export const verdictOf = ({ verdict, status }: PageResult): string => verdict ?? status;

export function shownColumns({ columns }: PageData, view: View): number[] {
  const hidden = view.list('hide');
  return [...columns.keys()].filter((column) => !hidden.includes(String(column)));
}

/** `ignored` is left out, so that its controls can count what each would show. */
export function findMatches(data: PageData, view: View, ignored?: Filter): Match[] {
  const wanted = (filter: Filter): string[] => (filter === ignored ? [] : view.list(filter));
  const words = view.get('find').toLowerCase().split(/\s+/).filter(Boolean);
  const [verdicts, only, hidden, causes] = [wanted('status'), wanted('only'), wanted('hide'), wanted('cause')];

  function isWanted(scene: PageScene, result: PageResult): boolean {
    if (verdicts.length > 0 && !verdicts.includes(verdictOf(result))) return false;
    if (only.includes('faults') && !result.fault) return false;
    if (causes.length > 0 && !result.causes?.some((cause) => causes.includes(String(cause)))) return false;
    if (words.length === 0) return true;
    const parts = [scene.name, scene.summary, result.message, ...(result.causes ?? []).map((at) => data.causes[at])];
    const text = parts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  }

  // A skip is no opinion.
  const disagree = (results: readonly PageResult[]): boolean =>
    new Set(results.map(({ status }) => status).filter((status) => status !== 'skip')).size > 1;
  const matches: Match[] = [];
  for (const scene of data.scenes) {
    const visible = scene.results.filter(({ column }) => !hidden.includes(String(column)));
    if (only.includes('split') && !disagree(visible)) continue;
    const results = visible.filter((result) => isWanted(scene, result));
    if (results.length > 0) matches.push({ scene, results });
  }
  return matches;
}
