// All that is known of one result.
import type { BufferDifference } from '../../compare/expectation.js';
import type { PageColumn, PageData, PageMismatch, PageResult, PageScene } from '../page-data.js';
import { button, type Child, faint, h, numeral, row, table } from './dom.js';
import { showShaders } from './shaders.js';
import { showPictures } from './viewer.js';

const KIND_WORDS = { hardware: 'hardware', software: 'software driver', 'stand-in': 'stand-in' } as const;

export function kindOf({ device }: PageColumn): string {
  return KIND_WORDS[device.kind];
}

export function compilerOf({ compiler }: PageColumn): string[] {
  return compiler ? [`${compiler.name} (${compiler.version})`] : [];
}

export function describeColumn(column: PageColumn): string {
  const { backend, device, validation } = column;
  const checked = validation === undefined ? [] : [`validation ${validation ? 'on' : 'off'}`];
  return [backend, ...compilerOf(column), device.name, kindOf(column), device.driver, ...checked].join(' · ');
}

export function badgeClass({ status, fault }: PageResult): string {
  return `badge ${status}${fault ? ' fault' : ''}`;
}

/** Exact for 64-bit integers. Nothing where either is no plain number, as with `> 3` or NaN. */
function subtract(actual: string, expected: string): string {
  if ([actual, expected].every((text) => /^-?\d+$/.test(text))) return String(BigInt(actual) - BigInt(expected));
  const difference = Number(actual) - Number(expected);
  return Number.isFinite(difference) ? String(Number(difference.toPrecision(6))) : '';
}

function bufferTable({ samples, wrong }: BufferDifference): Child[] {
  const rows = samples.map(({ index, offset, expected, actual }) =>
    row([String(index), String(offset), expected, h('span', { class: 'bad' }, actual), subtract(actual, expected)]),
  );
  const values = table('values buffer', ['index', 'byte', 'expected', 'actual', 'difference'], rows);
  return [
    h('div', { class: 'scroller' }, values),
    wrong > rows.length && faint(`and ${numeral(wrong - rows.length)} more`),
  ];
}

function mismatchSection(mismatch: PageMismatch, data: PageData): HTMLElement {
  const { label, line, buffer, image } = mismatch;
  const [tally, unit] = buffer ? [buffer, 'values'] : [image, 'pixels'];
  const facts = [
    tally?.compared && `${numeral(tally.wrong)} of ${numeral(tally.compared)} ${unit} wrong`,
    line && `line ${line}`,
  ];
  const heading = h('h3', {}, label, h('span', { class: 'faint' }, facts.filter(Boolean).join(' · ')));
  const section = h('section', { class: 'mismatch' }, heading, ...(buffer ? bufferTable(buffer) : []));
  if (image) {
    showPictures(mismatch, image, data).then(
      (nodes) => section.append(...nodes),
      (error) => section.append(faint(`This browser cannot show the images: ${error}`)),
    );
  }
  return section;
}

function repeatLine(command: string): HTMLElement {
  const code = h('code', {}, command);
  // The clipboard is closed to a page that came over plain HTTP, and there the selection has to do.
  const copy = (): void => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(command).catch(() => {});
  };
  return h('p', { class: 'repeat' }, code, button('Copy', copy));
}

export function showDetail(scene: PageScene, result: PageResult, data: PageData): HTMLElement {
  const { standing, message, duration, attempts, repeat, mismatches = [], shaders = [] } = result;
  const column = data.columns[result.column];
  const facts = [
    column && describeColumn(column),
    `${numeral(duration)}\u00a0ms`,
    attempts && `tries: ${attempts.join(', ')}`,
  ];
  return h(
    'article',
    {},
    h('h2', {}, h('span', { class: badgeClass(result) }, standing), scene.name),
    scene.summary && h('p', { class: 'summary' }, scene.summary),
    faint(facts.filter(Boolean).join(' · ')),
    message && h('pre', { class: 'message' }, message),
    repeat && repeatLine(repeat),
    ...mismatches.map((mismatch) => mismatchSection(mismatch, data)),
    ...showShaders(shaders, data),
  );
}
