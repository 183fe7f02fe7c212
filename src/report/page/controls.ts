// The filters' controls. Each stays in the document and is brought up to date, so that none loses the focus.
import { groupBy } from '../../base/collections.js';
import type { PageData, PageResult } from '../page-data.js';
import { tintOf } from './detail.js';
import { button, checkbox, counted, h, numeral } from './dom.js';
import { findMatches, verdictOf } from './filter.js';
import { FILTERS, type Filter, type View } from './view.js';

const TINTS = ['pass', 'fail', 'skip', 'error', 'crash', 'timeout', 'flake'];

/** `continued`: the change is a part of the one before, as a further letter of a word is. */
type OnChange = (continued?: boolean) => void;

export class Controls {
  readonly bar: HTMLElement;
  readonly causes = h('div', { class: 'causes', role: 'group', 'aria-label': 'Causes' });
  readonly #updates: (() => void)[] = [];

  constructor(
    private readonly data: PageData,
    private readonly view: View,
    private readonly onChange: OnChange,
  ) {
    const several = data.columns.length > 1;
    const find = this.#find();
    this.bar = h(
      'div',
      { class: 'filters', role: 'search' },
      find,
      this.#verdicts(),
      h('div', {}, this.#only('Faults only', 'faults'), several && this.#only('Disagreements only', 'split')),
      this.#clear(find),
      several && this.#devices(),
    );
    this.#causes();
  }

  update(): void {
    for (const update of this.#updates) update();
  }

  /** What the other filters leave. */
  #resultsBut(filter: Filter): PageResult[] {
    return findMatches(this.data, this.view, filter).flatMap(({ results }) => results);
  }

  #toggle(filter: Filter, item: string): () => void {
    return () => {
      this.view.toggle(filter, item);
      this.onChange();
    };
  }

  #find(): HTMLElement {
    const prompt = 'Find by name, summary or message';
    const input = h('input', { type: 'search', placeholder: prompt, 'aria-label': prompt });
    let typing = false;
    input.addEventListener('input', () => {
      this.view.set('find', input.value);
      this.onChange(typing);
      typing = true;
    });
    // Any other step ends the word.
    this.#updates.push(() => {
      typing = false;
      if (input.value !== this.view.get('find')) input.value = this.view.get('find');
    });
    return input;
  }

  #verdicts(): HTMLElement {
    const all = this.data.scenes.flatMap(({ results }) => results);
    const statuses = new Map(all.map((result) => [verdictOf(result), result.status]));
    const rank = (verdict: string): number => TINTS.indexOf(statuses.get(verdict) ?? '');
    const group = h('div');
    const chips = new Map<string, HTMLElement>();
    this.#updates.push(() => {
      const pressed = this.view.list('status');
      const counts = groupBy(this.#resultsBut('status'), verdictOf);
      // A link may ask for a status that no result has.
      for (const verdict of [...[...statuses.keys()].sort((a, b) => rank(a) - rank(b)), ...pressed]) {
        if (chips.has(verdict)) continue;
        const chip = button('', this.#toggle('status', verdict), {
          class: `chip ${tintOf(verdict, statuses.get(verdict) ?? 'skip')}`,
        });
        chips.set(verdict, group.appendChild(chip));
      }
      for (const [verdict, chip] of chips) {
        chip.textContent = `${verdict} ${numeral(counts.get(verdict)?.length ?? 0)}`;
        chip.setAttribute('aria-pressed', String(pressed.includes(verdict)));
      }
    });
    return group;
  }

  #box(label: string, filter: Filter, item: string, checkedIfListed: boolean): HTMLElement {
    const box = checkbox(label, this.#toggle(filter, item));
    this.#updates.push(() => {
      box.input.checked = this.view.list(filter).includes(item) === checkedIfListed;
    });
    return box.label;
  }

  #only(label: string, item: string): HTMLElement {
    return this.#box(label, 'only', item, true);
  }

  #devices(): HTMLElement {
    const boxes = this.data.columns.map(({ label }, column) => this.#box(label, 'hide', String(column), false));
    const counts = boxes.map((box) => box.appendChild(h('span', { class: 'count' })));
    this.#updates.push(() => {
      const byColumn = groupBy(this.#resultsBut('hide'), ({ column }) => column);
      for (const [column, count] of counts.entries()) {
        const results = byColumn.get(column) ?? [];
        const faults = results.filter(({ fault }) => fault).length;
        const parts = faults > 0 ? [h('span', { class: 'bad' }, counted(faults, 'fault')), ' in '] : [];
        count.replaceChildren(...parts, numeral(results.length));
      }
    });
    return h('div', { class: 'devices' }, ...boxes);
  }

  #clear(next: HTMLElement): HTMLElement {
    const clear = (): void => {
      for (const filter of FILTERS) this.view.set(filter, '');
      next.focus();
      this.onChange();
    };
    const element = button('Clear filters', clear, { class: 'link' });
    this.#updates.push(() => {
      element.hidden = !FILTERS.some((filter) => this.view.get(filter));
    });
    return element;
  }

  #causes(): void {
    const rows = this.data.causes.map((cause, index) => {
      const count = h('b');
      const element = button(count, this.#toggle('cause', String(index)), { class: 'cause' });
      element.append(h('span', {}, cause));
      return { count, element: this.causes.appendChild(element) };
    });
    if (rows.length === 0) return;
    this.causes.prepend(h('p', {}, 'By cause'));
    this.#updates.push(() => {
      const pressed = this.view.list('cause');
      const uses = this.#resultsBut('cause').flatMap(({ causes = [] }) => causes);
      const counts = groupBy(uses, (cause) => cause);
      for (const [index, { count, element }] of rows.entries()) {
        const isPressed = pressed.includes(String(index));
        count.textContent = numeral(counts.get(index)?.length ?? 0);
        element.hidden = !isPressed && !counts.has(index);
        element.setAttribute('aria-pressed', String(isPressed));
      }
    });
  }
}
