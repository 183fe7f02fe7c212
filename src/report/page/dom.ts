// The only way that anything enters the document: a string is always a text node, never markup.
export type Child = Node | string | false | null | undefined;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Readonly<Record<string, string | number | boolean | undefined>> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function button(label: Child, onClick: () => void, attributes: Parameters<typeof h>[1] = {}): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', onClick);
  return element;
}

export function svg(tag: string, attributes: Readonly<Record<string, string>>, ...children: Node[]): Element {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function checkbox(
  text: string,
  onChange: (checked: boolean) => void,
): { label: HTMLElement; input: HTMLInputElement } {
  const input = h('input', { type: 'checkbox' });
  input.addEventListener('change', () => onChange(input.checked));
  return { label: h('label', {}, input, text), input };
}

export function row(cells: readonly Child[], className?: string): HTMLTableRowElement {
  return h('tr', { class: className }, ...cells.map((cell) => h('td', {}, cell)));
}

export function table(className: string, head: readonly string[], rows: readonly Node[]): HTMLTableElement {
  const titles = head.map((title) => h('th', { scope: 'col' }, title));
  return h('table', { class: className }, h('thead', {}, h('tr', {}, ...titles)), h('tbody', {}, ...rows));
}

export const faint = (text: string): HTMLElement => h('p', { class: 'faint' }, text);
export const numeral = (amount: number): string => amount.toLocaleString('en');
export const counted = (amount: number, noun: string): string => `${numeral(amount)} ${noun}${amount === 1 ? '' : 's'}`;
