// What is shown. It lives in the address, so that a link can lead to one failure.
import type { PageData, PageResult, PageScene } from '../page-data.js';
import { compilerOf } from './detail.js';
import { button, checkbox, h, numeral } from './dom.js';

export class View {
  readonly #values = new URLSearchParams(location.hash.slice(1));

  get(name: string): string {
    return this.#values.get(name) ?? '';
  }

  list(name: string): string[] {
    return this.get(name).split(' ').filter(Boolean);
  }

  toggle(name: string, item: string): void {
    const items = new Set(this.list(name));
    if (!items.delete(item)) items.add(item);
    this.set(name, [...items].join(' '));
  }

  set(name: string, value: string): void {
    if (value) this.#values.set(name, value);
    else this.#values.delete(name);
    try {
      history.replaceState(null, '', `#${this.#values}`);
    } catch {
      // A sandboxed frame, in which CI systems show artifacts, has no history.
    }
  }
}

export interface Match {
  readonly scene: PageScene;
  /** Those that the filters ask for. */
  readonly results: readonly PageResult[];
}

export function shownColumns({ columns }: PageData, view: View): number[] {
  const hidden = view.list('hide');
  return [...columns.keys()].filter((column) => !hidden.includes(String(column)));
}

export function findMatches(data: PageData, view: View): Match[] {
  const words = view.get('find').toLowerCase().split(/\s+/).filter(Boolean);
  const [statuses, only, columns] = [view.list('status'), view.list('only'), shownColumns(data, view)];
  const matches: Match[] = [];
  for (const scene of data.scenes) {
    const visible = scene.results.filter(({ column }) => columns.includes(column));
    // A skip is no opinion.
    const opinions = new Set(visible.map(({ status }) => status).filter((status) => status !== 'skip'));
    if (only.includes('split') && opinions.size < 2) continue;
    const results = visible.filter(({ status, fault, message }) => {
      if ((statuses.length > 0 && !statuses.includes(status)) || (only.includes('faults') && !fault)) return false;
      const text = words.length > 0 ? `${scene.name} ${scene.summary ?? ''} ${message}`.toLowerCase() : '';
      return words.every((word) => text.includes(word));
    });
    if (results.length > 0) matches.push({ scene, results });
  }
  return matches;
}

export function filterBar({ counts, columns }: PageData, view: View, onChange: () => void): HTMLElement {
  const prompt = 'Find by name, summary or message';
  const find = h('input', { type: 'search', placeholder: prompt, 'aria-label': prompt, value: view.get('find') });
  find.addEventListener('input', () => {
    view.set('find', find.value);
    onChange();
  });
  const toggle = (name: string, item: string) => (): void => {
    view.toggle(name, item);
    onChange();
  };
  const chips = Object.entries(counts).flatMap(([status, count]) => {
    if (count === 0) return [];
    const pressed = (): string => String(view.list('status').includes(status));
    const chip = button(`${status} ${numeral(count)}`, toggle('status', status), { class: `chip ${status}` });
    chip.setAttribute('aria-pressed', pressed());
    chip.addEventListener('click', () => chip.setAttribute('aria-pressed', pressed()));
    return [chip];
  });
  const only = (label: string, item: string): Node =>
    checkbox(label, view.list('only').includes(item), toggle('only', item));
  const devices = columns.map((own, column) => {
    const { backend, device } = own;
    const title = [backend, ...compilerOf(own)].join(', ');
    const twins = columns.filter((each) => [each.backend, ...compilerOf(each)].join(', ') === title);
    const named = twins.filter((each) => each.device.name === device.name).length > 1 ? `, ${device.driver}` : '';
    const label = twins.length > 1 ? `${title}: ${device.name}${named}` : title;
    return checkbox(label, !view.list('hide').includes(String(column)), toggle('hide', String(column)));
  });
  return h(
    'div',
    { class: 'filters', role: 'search' },
    find,
    h('div', {}, ...chips),
    h('div', {}, only('Faults only', 'faults'), columns.length > 1 && only('Disagreements only', 'split')),
    columns.length > 1 && h('div', {}, ...devices),
  );
}
