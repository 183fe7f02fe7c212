// Scenes against devices, a page of rows at a time.
import type { PageColumn, PageData, PageResult, PageScene } from '../page-data.js';
import { badgeClass, compilerOf, describeColumn, kindOf } from './detail.js';
import { button, faint, h, numeral } from './dom.js';
import type { Match } from './filter.js';

export const ROWS_A_PAGE = 100;

export interface MatrixState {
  readonly matches: readonly Match[];
  readonly columns: readonly number[];
  /** From 0. */
  readonly page: number;
  readonly selected: PageResult | undefined;
  select(scene: PageScene, result: PageResult): void;
  turnTo(page: number): void;
}

function columnHead(column: PageColumn): HTMLElement {
  const lines = [...compilerOf(column), column.device.name, kindOf(column)].map((line) => h('small', {}, line));
  return h('th', { scope: 'col', title: describeColumn(column) }, h('b', {}, column.backend), ...lines);
}

function sceneRow({ scene, results }: Match, { columns, selected, select }: MatrixState): HTMLElement {
  const cells = columns.map((column) => {
    // Two machines with one kind of device share a column.
    const badges = scene.results
      .filter((result) => result.column === column)
      .map((result) =>
        button(result.status, () => select(scene, result), {
          class: `${badgeClass(result)}${results.includes(result) ? '' : ' dimmed'}`,
          title: result.standing,
          'aria-current': result === selected && 'true',
        }),
      );
    return h('td', {}, ...(badges.length > 0 ? badges : [h('span', { class: 'faint', title: 'no result' }, '-')]));
  });
  const cut = scene.name.lastIndexOf('/') + 1;
  const name = h('span', {}, h('span', { class: 'faint' }, scene.name.slice(0, cut)), scene.name.slice(cut));
  const head = h('th', { scope: 'row' }, name, scene.summary && h('small', { title: scene.summary }, scene.summary));
  const chosen = results.find(({ fault }) => fault) ?? results[0];
  head.addEventListener('click', () => chosen && select(scene, chosen));
  return h('tr', {}, head, ...cells);
}

function pager({ matches: { length }, page, turnTo }: MatrixState): HTMLElement {
  const [first, last] = [page * ROWS_A_PAGE + 1, Math.min(length, (page + 1) * ROWS_A_PAGE)];
  return h(
    'nav',
    { 'aria-label': 'Pages' },
    button('Previous', () => turnTo(page - 1), { disabled: page === 0 }),
    `${numeral(first)} to ${numeral(last)} of ${numeral(length)} scenes`,
    button('Next', () => turnTo(page + 1), { disabled: last === length }),
  );
}

export function showMatrix(data: PageData, state: MatrixState): HTMLElement[] {
  const { matches, columns, page } = state;
  if (matches.length === 0) return [faint('No scene matches.')];
  const heads = data.columns.filter((_, column) => columns.includes(column)).map(columnHead);
  const rows = matches.slice(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE).map((match) => sceneRow(match, state));
  const head = h('thead', {}, h('tr', {}, h('th', { scope: 'col' }, 'scene'), ...heads));
  const matrix = h('table', { class: 'matrix' }, head, h('tbody', {}, ...rows));
  return matches.length > ROWS_A_PAGE ? [matrix, pager(state)] : [matrix];
}
