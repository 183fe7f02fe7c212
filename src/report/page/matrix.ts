// Scenes against devices, a page of rows at a time. It is one stop for Tab, and the arrow keys move within it.
import type { PageColumn, PageData, PageResult, PageScene } from '../page-data.js';
import { badgeClass } from './detail.js';
import { button, faint, h } from './dom.js';
import { type Match, verdictOf } from './filter.js';

export interface MatrixState {
  /** Those of this page. */
  readonly matches: readonly Match[];
  readonly columns: readonly number[];
  readonly selected: PageResult | undefined;
  select(scene: PageScene, result: PageResult): void;
}

function heading([first, ...rest]: readonly string[], span: number): HTMLElement {
  const cell = h(
    'th',
    { scope: 'col', class: 'column', colspan: span },
    h('b', {}, first),
    ...rest.map((line) => h('small', {}, line)),
  );
  cell.style.setProperty('--span', String(span));
  return cell;
}

function headOf(noun: string, columns: readonly PageColumn[]): HTMLElement {
  const keys = columns.map(({ head, subhead }, at) => (subhead ? head.join('\n') : at));
  const devices = columns.flatMap(({ head }, at) => {
    if (keys[at] === keys[at - 1]) return [];
    const end = keys.findIndex((key, other) => other > at && key !== keys[at]);
    return heading(head, (end < 0 ? keys.length : end) - at);
  });
  const compilers = columns.some(({ subhead }) => subhead) && columns.map(({ subhead = [] }) => heading(subhead, 1));
  const corner = h('th', { scope: 'col', class: 'name', rowspan: compilers ? 2 : 1 }, noun);
  return h('thead', {}, h('tr', {}, corner, ...devices), compilers && h('tr', { class: 'subhead' }, ...compilers));
}

function sceneRow({ scene, results }: Match, data: PageData, { columns, selected, select }: MatrixState): HTMLElement {
  const cells = columns.map((column) => {
    // Two machines with one kind of device share a column.
    const badges = scene.results
      .filter((result) => result.column === column)
      .map((result) =>
        button(verdictOf(result), () => select(scene, result), {
          class: `${badgeClass(result)}${results.includes(result) ? '' : ' dimmed'}`,
          title: `${result.standing}, ${data.columns[column]?.label}`,
          tabindex: -1,
          'aria-current': result === selected && 'true',
        }),
      );
    return h('td', {}, ...(badges.length > 0 ? badges : [h('span', { class: 'faint', title: 'no result' }, '-')]));
  });
  const cut = scene.name.lastIndexOf('/') + 1;
  const name = h('span', {}, h('span', { class: 'faint' }, scene.name.slice(0, cut)), h('wbr'), scene.name.slice(cut));
  const head = h('th', { scope: 'row', class: 'name' }, name, scene.summary && h('small', {}, scene.summary));
  const chosen = results.find(({ fault }) => fault) ?? results[0];
  head.addEventListener('click', () => chosen && select(scene, chosen));
  return h('tr', {}, head, ...cells);
}

function moveFocus(event: KeyboardEvent, matrix: HTMLElement): void {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const columnOf = (badge: Element | null): number | undefined => badge?.closest('td')?.cellIndex;
  const keepsColumn = event.key === 'ArrowUp' || event.key === 'ArrowDown';
  const badges = [...matrix.querySelectorAll('button')].filter(
    (badge) => !keepsColumn || columnOf(badge) === columnOf(document.activeElement),
  );
  badges[badges.findIndex((badge) => badge.matches(':focus')) + step]?.focus();
}

export function showMatrix(data: PageData, state: MatrixState): HTMLElement {
  const { matches, columns } = state;
  if (matches.length === 0) return faint(`No ${data.noun} matches.`);
  const head = headOf(
    data.noun,
    data.columns.filter((_, column) => columns.includes(column)),
  );
  const rows = matches.map((match) => sceneRow(match, data, state));
  const matrix = h('table', { class: 'matrix' }, head, h('tbody', {}, ...rows));
  const makeStop = (badge: EventTarget | null): void => {
    for (const each of matrix.querySelectorAll('button')) each.tabIndex = each === badge ? 0 : -1;
  };
  makeStop(matrix.querySelector('[aria-current]') ?? matrix.querySelector('button'));
  matrix.addEventListener('focusin', ({ target }) => makeStop(target));
  matrix.addEventListener('keydown', (event) => moveFocus(event, matrix));
  return matrix;
}
