// The shaders of a result: their interfaces, and each source beside what ran.
import type { InterfaceRow } from '../../harness/result.js';
import type { PageListing, PageShader } from '../page-data.js';
import { h, row, table } from './dom.js';
import { type Listing, type ListingContext, listingSection } from './listing.js';

/** By a shader's outcome: what to call its text if the backend got just that, and what to call a text made of it. */
const CAPTIONS = {
  ran: ['which ran untouched', 'what ran'],
  refused: ['which was refused', 'what was refused'],
  'not-run': ['which did not run', 'what would have run'],
} as const;

/** Rows with no place go by their member's name, as they do in MSL. */
const addressOf = ({ place, path }: InterfaceRow): string => place || path.slice(path.lastIndexOf('.') + 1);

function leafCell(leaf: InterfaceRow | undefined): Node | string {
  if (!leaf) return '-';
  const interpolation = leaf.interpolation && h('span', { class: 'faint' }, ` ${leaf.interpolation}`);
  const codes = leaf.codes && h('small', { class: 'bad' }, leaf.codes.join(', '));
  return h('span', {}, leaf.path ? `${leaf.path}: ` : '', h('b', {}, leaf.type), interpolation, codes);
}

function boundaryTable(writer: PageShader | undefined, reader: PageShader | undefined): HTMLElement[] {
  const unread = [...(reader?.inputs ?? [])];
  const pairs = (writer?.outputs ?? []).map((output): (InterfaceRow | undefined)[] => {
    const at = unread.findIndex((input) => addressOf(input) === addressOf(output));
    return [output, at < 0 ? undefined : unread.splice(at, 1)[0]];
  });
  const rows = [...pairs, ...unread.map((input) => [undefined, input])].map(([output, input]) => {
    const cells = [...(writer ? [leafCell(output)] : []), ...(reader ? [leafCell(input)] : [])];
    const differs = output && input && output.type !== input.type ? 'differs' : undefined;
    return row([(output ?? input)?.place, ...cells], output?.codes || input?.codes ? 'faulty' : differs);
  });
  const head = [...(writer ? [`${writer.stage} output`] : []), ...(reader ? [`${reader.stage} input`] : [])];
  return rows.length > 0 ? [table('interface', ['place', ...head], rows)] : [];
}

function listingsOf(shader: PageShader): [Listing, ...Listing[]] {
  const { source, ran = source, origin, outcome = 'ran' } = shader;
  const [untouched, made] = CAPTIONS[outcome];
  const name = origin ? "the compiler's output" : 'source';
  const own = { ...shader, title: ran === source ? `${name}, ${untouched}` : name };
  const given = ran === source ? [] : [{ file: '', source: ran, title: made }];
  return origin ? [{ ...origin, title: `source: ${origin.file}` }, own, ...given] : [own, ...given];
}

export function showShaders(shaders: readonly PageShader[], context: ListingContext): HTMLElement[] {
  const commands = [...new Set(shaders.map(({ command }) => command))];
  return commands.flatMap((command, index) => {
    const stages = shaders.filter((shader) => shader.command === command);
    const which =
      commands.length > 1 ? ` of the step${stages[0]?.line ? ` on line ${stages[0].line}` : ` ${index + 1}`}` : '';
    const tables = [undefined, ...stages].flatMap((writer, at) => boundaryTable(writer, stages[at]));
    const sections = stages.map((shader) => {
      const summary = [h('b', {}, shader.stage), ` ${shader.file}:${shader.entryPoint}`];
      return listingSection(summary, listingsOf(shader), index === 0, context);
    });
    return [
      ...(tables.length > 0
        ? [h('h3', {}, `Interface${which}, as declared`), h('div', { class: 'tables' }, ...tables)]
        : []),
      h('h3', {}, `Shaders${which}`),
      ...sections,
    ];
  });
}

export function showListings(listings: readonly PageListing[], context: ListingContext): HTMLElement[] {
  const sections = listings.map(({ outputs, ...own }) => {
    const made = outputs.map((output) => ({ ...output, title: `output: ${output.file}` }));
    return listingSection([own.file], [{ ...own, title: 'source' }, ...made], true, context);
  });
  return sections.length > 0 ? [h('h3', {}, 'Sources'), ...sections] : [];
}
