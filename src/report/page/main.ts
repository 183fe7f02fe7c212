import type { PageData, PageResult, PageScene } from '../page-data.js';
import { Controls } from './controls.js';
import { showDetail } from './detail.js';
import { button, counted, faint, h, numeral } from './dom.js';
import { findMatches, type Match, shownColumns } from './filter.js';
import { showMatrix } from './matrix.js';
import { View } from './view.js';

const ROWS_A_PAGE = 100;
/** In CSS pixels: what the table needs for names and for each column, and what the details need beside it. */
const [NAMES_WIDTH, COLUMN_WIDTH, DETAIL_WIDTH] = [230, 72, 500];

interface Selection {
  readonly scene: PageScene;
  readonly result: PageResult;
}

const flatten = (matches: readonly Match[]): Selection[] =>
  matches.flatMap(({ scene, results }) => results.map((result) => ({ scene, result })));

class Page {
  readonly #data: PageData = JSON.parse(document.getElementById('data')?.textContent ?? '');
  readonly #view = new View();
  readonly #controls = new Controls(this.#data, this.#view, (continued) => this.#filter(continued));
  readonly #range = h('span', { 'aria-live': 'polite' });
  readonly #previous = button('Previous', () => this.#turn(-1));
  readonly #next = button('Next', () => this.#turn(1));
  readonly #table = h('div', { class: 'table' });
  readonly #detail = h('div', { class: 'detail', role: 'region', 'aria-label': 'Details', tabindex: 0 });
  readonly #main: HTMLElement;
  #matches: Match[] = [];
  /** From 0. */
  #page = 0;
  #selected: Selection | undefined;
  #shown: PageResult | undefined | null = null;

  constructor() {
    const hint = h(
      'span',
      { class: 'hint faint' },
      h('kbd', {}, 'J'),
      ' and ',
      h('kbd', {}, 'K'),
      ' step through results',
    );
    const pager = h('nav', { 'aria-label': 'Pages' }, this.#previous, this.#range, this.#next, hint);
    this.#main = h('main', {}, h('div', { class: 'list' }, this.#controls.causes, pager, this.#table), this.#detail);
    document.body.append(this.#controls.bar, this.#main);
    document.addEventListener('keydown', ({ key, target, ctrlKey, metaKey, altKey }) => {
      const typing = target instanceof HTMLInputElement && target.type === 'search';
      const by = { j: 1, k: -1 }[key.toLowerCase()];
      if (by && !(typing || ctrlKey || metaKey || altKey)) this.#step(by);
    });
    addEventListener('popstate', () => this.#follow());
    addEventListener('resize', () => this.#arrange());
    this.#follow();
    this.#focusSelected();
  }

  /** Shows what the address says. */
  #follow(): void {
    const view = this.#view;
    view.load();
    this.#matches = findMatches(this.#data, view);
    const scene = this.#matches.find((match) => match.scene.name === view.get('scene'))?.scene;
    const result = scene?.results[Number(view.get('result'))];
    const isShown = scene && result && shownColumns(this.#data, view).includes(result.column);
    this.#selected = isShown ? { scene, result } : this.#firstFault();
    this.#page = view.get('page') ? Math.floor(Number(view.get('page'))) - 1 || 0 : this.#pageOfSelected();
    this.#draw('replaceState');
  }

  #firstFault(): Selection | undefined {
    return flatten(this.#matches).find(({ result }) => result.fault);
  }

  #pageOfSelected(): number {
    const at = this.#matches.findIndex(({ scene }) => scene === this.#selected?.scene);
    return Math.floor(Math.max(0, at) / ROWS_A_PAGE);
  }

  #filter(continued = false): void {
    this.#matches = findMatches(this.#data, this.#view);
    const kept = flatten(this.#matches).find(({ result }) => result === this.#selected?.result);
    this.#selected = kept ?? this.#firstFault();
    this.#page = this.#pageOfSelected();
    this.#table.scrollTop = 0;
    this.#draw(continued ? 'replaceState' : 'pushState');
  }

  #select(selection: Selection): void {
    this.#selected = selection;
    this.#page = this.#pageOfSelected();
    this.#draw('pushState');
    this.#focusSelected();
  }

  #focusSelected(): void {
    this.#table.querySelector<HTMLElement>('[aria-current]')?.focus();
  }

  /** To the next or the last result that the filters ask for. */
  #step(by: number): void {
    const rows = this.#matches.flatMap(({ scene, results }) =>
      scene.results
        .filter((result) => results.includes(result) || result === this.#selected?.result)
        .map((result) => ({ scene, result })),
    );
    const next = rows[rows.findIndex(({ result }) => result === this.#selected?.result) + by];
    if (next) this.#select(next);
  }

  #turn(by: number): void {
    this.#page += by;
    this.#table.scrollTop = 0;
    this.#draw('pushState');
  }

  #arrange(): void {
    const { length } = shownColumns(this.#data, this.#view);
    const needed = NAMES_WIDTH + COLUMN_WIDTH * length + DETAIL_WIDTH;
    this.#main.style.setProperty('--columns', String(length));
    document.body.classList.toggle('stacked', innerWidth < Math.max(900, needed));
  }

  #drawPager(first: number, last: number): void {
    const { length } = this.#matches;
    const isPaged = length > ROWS_A_PAGE;
    const range = isPaged ? `${numeral(first + 1)} to ${numeral(last)} of ` : '';
    this.#range.textContent = range + counted(length, this.#data.noun);
    // A disabled button would drop the focus.
    this.#previous.setAttribute('aria-disabled', String(first === 0));
    this.#next.setAttribute('aria-disabled', String(last === length));
    this.#previous.hidden = this.#next.hidden = !isPaged;
  }

  #drawDetail(): void {
    const selected = this.#selected;
    if (this.#shown === selected?.result) return;
    this.#shown = selected?.result;
    const detail = selected && showDetail(selected.scene, selected.result, this.#data);
    this.#detail.replaceChildren(detail ?? faint('Choose a result to see it here.'));
    this.#detail.scrollTop = 0;
  }

  #draw(how: Parameters<View['save']>[0]): void {
    const [view, selected] = [this.#view, this.#selected];
    this.#page = Math.max(0, Math.min(this.#page, Math.ceil(this.#matches.length / ROWS_A_PAGE) - 1));
    view.set('scene', selected?.scene.name ?? '');
    view.set('result', selected ? String(selected.scene.results.indexOf(selected.result)) : '');
    view.set('page', this.#page > 0 || this.#pageOfSelected() > 0 ? String(this.#page + 1) : '');
    view.save(how);

    const first = this.#page * ROWS_A_PAGE;
    const matches = this.#matches.slice(first, first + ROWS_A_PAGE);
    const matrix = showMatrix(this.#data, {
      matches,
      columns: shownColumns(this.#data, view),
      selected: selected?.result,
      select: (scene, result) => this.#select({ scene, result }),
    });
    this.#table.replaceChildren(matrix);
    this.#drawPager(first, first + matches.length);
    this.#drawDetail();
    this.#controls.update();
    this.#arrange();
  }
}

new Page();
