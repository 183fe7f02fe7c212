// All that is known of one result.
import type { BufferDifference } from '../../compare/expectation.js';
import type { Diagnostic } from '../../interface/diagnostic.js';
import type { PageData, PageMismatch, PageResult, PageScene, Reference } from '../page-data.js';
import type { WiringPicture } from '../pipeline-report.js';
import { showDiagnostic } from './diagnostics.js';
import { button, type Child, counted, faint, h, numeral, row, table } from './dom.js';
import { subtract } from './readout.js';
import { showListings, showShaders } from './shaders.js';
import { showPictures } from './viewer.js';
import { showWiring } from './wiring.js';

/** A pipeline with a warning has passed, but is not to look like one with none. */
export const tintOf = (verdict: string | undefined, status: string): string =>
  verdict === 'warning' ? verdict : status;

export function badgeClass({ status, verdict, fault }: PageResult): string {
  return `badge ${tintOf(verdict, status)}${fault ? ' fault' : ''}`;
}

function bufferTable({ samples, wrong }: BufferDifference): Child[] {
  const rows = samples.map(({ index, offset, pixel, expected, actual }) => {
    const place = pixel ?? String(index);
    return row([place, String(offset), expected, h('span', { class: 'bad' }, actual), subtract(actual, expected)]);
  });
  const head = [samples[0]?.pixel ? 'pixel' : 'index', 'byte', 'expected', 'actual', 'difference'];
  return [
    h('div', { class: 'scroller' }, table('values buffer', head, rows)),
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

function listAt<Item>(reference: Reference | undefined, { texts }: PageData): Item[] {
  return typeof reference === 'number' ? JSON.parse(texts[reference] ?? '[]') : [];
}

export function showDetail(scene: PageScene, result: PageResult, data: PageData): HTMLElement {
  const { standing, message, duration, attempts, repeat, unmet, mismatches = [], shaders = [], listings = [] } = result;
  const facts = [
    data.columns[result.column]?.description,
    duration > 0 && `${numeral(duration)}\u00a0ms`,
    attempts && `tries: ${attempts.join(', ')}`,
  ];
  const diagnostics = listAt<Diagnostic>(result.diagnostics, data);
  const wiring = listAt<WiringPicture>(result.wiring, data);
  const context = { data, excerpts: diagnostics.flatMap(({ excerpts }) => excerpts) };
  return h(
    'article',
    {},
    h('h2', {}, h('span', { class: badgeClass(result) }, standing), scene.name),
    scene.summary && h('p', { class: 'summary' }, scene.summary),
    faint(facts.filter(Boolean).join(' · ')),
    message && h('pre', { class: 'message' }, message),
    repeat && repeatLine(repeat),
    wiring.length > 0 && h('h3', {}, 'Wiring, as measured'),
    wiring.length > 0 && h('div', { class: 'tables' }, ...wiring.map(showWiring)),
    ...diagnostics.map(showDiagnostic),
    ...[result.diagnostics, result.wiring].map((each) => typeof each === 'object' && faint(each.absent)),
    ...mismatches.map((mismatch) => mismatchSection(mismatch, data)),
    unmet !== undefined &&
      h('h3', { class: 'bad' }, `${counted(unmet - mismatches.length, 'more expectation')} failed; see the message`),
    ...showListings(listings, context),
    ...showShaders(shaders, context),
  );
}
