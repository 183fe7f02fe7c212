// Shaders' text: a source beside what was made of it, with the lines that diagnostics name marked.
import type { Excerpt } from '../../interface/diagnostic.js';
import type { PageData, PageSource } from '../page-data.js';
import { type Child, faint, h } from './dom.js';

/** With fewer of its lines in common, the second is a translation, and every line would be marked. */
const LEAST_LIKENESS = 0.4;

export interface Listing extends PageSource {
  readonly title: string;
}

export interface ListingContext {
  readonly data: PageData;
  readonly excerpts: readonly Excerpt[];
}

function linesOf({ source }: PageSource, { texts }: PageData): string[] {
  return (typeof source === 'number' ? (texts[source] ?? '') : '').trimEnd().split(/\r\n?|\n/);
}

function showListing(listing: Listing, { data, excerpts }: ListingContext, others?: ReadonlySet<string>): HTMLElement {
  const { title, file, source, firstLine = 1 } = listing;
  const faulty = new Set(excerpts.filter((each) => each.file === file).map(({ line }) => line));
  const list = h('ol', { class: 'code', tabindex: 0, start: firstLine });
  for (const [index, line] of linesOf(listing, data).entries()) {
    const mark = faulty.has(firstLine + index) ? 'faulty' : others?.has(line.trim()) === false && 'changed';
    list.append(h('li', { class: mark }, line));
  }
  return h('figure', {}, h('figcaption', {}, title), typeof source === 'object' ? faint(source.absent) : list);
}

function sideBySide([first, ...rest]: readonly [Listing, ...Listing[]], context: ListingContext): HTMLElement {
  const [second] = rest;
  if (!second) return showListing(first, context);
  const distinct = (each: Listing): Set<string> => new Set(linesOf(each, context.data).map((line) => line.trim()));
  const [before, after] = [distinct(first), distinct(second)];
  const alike = [...before].filter((line) => after.has(line)).length >= LEAST_LIKENESS * before.size;
  const made = rest.map((each) => showListing(each, context, alike ? before : undefined));
  return h('div', { class: 'pair' }, showListing(first, context, alike ? after : undefined), h('div', {}, ...made));
}

/** The text enters the document when the section is first opened. */
export function listingSection(
  summary: readonly Child[],
  listings: readonly [Listing, ...Listing[]],
  open: boolean,
  context: ListingContext,
): HTMLElement {
  const section = h('details', { class: 'stage-code' }, h('summary', {}, ...summary));
  function fill(): void {
    section.append(sideBySide(listings, context));
    for (const list of section.querySelectorAll('ol')) {
      const faulty = list.querySelector<HTMLElement>('.faulty');
      if (faulty) list.scrollTop = faulty.offsetTop - list.clientHeight / 2;
    }
  }
  section.addEventListener('toggle', fill, { once: true });
  section.open = open;
  return section;
}
