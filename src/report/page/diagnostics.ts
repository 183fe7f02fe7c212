// A diagnostic, with the parts that `check` prints.
import type { Diagnostic, Excerpt } from '../../interface/diagnostic.js';
import { type Child, h } from './dom.js';

/** What stands between backticks is code. */
const prose = (text: string): Child[] =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h('code', {}, part) : part));

function showExcerpt({ file, line, column, length, source, label }: Excerpt): HTMLElement {
  const [start, end] = [(column ?? 1) - 1, (column ?? 1) - 1 + (length ?? 0)];
  return h(
    'div',
    { class: 'excerpt' },
    h('div', { class: 'faint' }, line === null ? file : `${file}:${line}:${column}`),
    source !== null && h('pre', {}, source.slice(0, start), h('mark', {}, source.slice(start, end)), source.slice(end)),
    label && h('div', { class: 'label' }, label),
  );
}

export function showDiagnostic({ severity, code, message, excerpts, cause, rule, remedy }: Diagnostic): HTMLElement {
  const notes = Object.entries({ cause, rule, help: remedy }).flatMap(([name, text]) =>
    text ? [h('dt', {}, name), h('dd', {}, ...prose(text))] : [],
  );
  return h(
    'section',
    { class: `diagnostic ${severity}` },
    h('h4', {}, h('span', { class: 'severity' }, `${severity}[${code}]`), ': ', ...prose(message)),
    ...excerpts.map(showExcerpt),
    h('dl', {}, ...notes),
  );
}
