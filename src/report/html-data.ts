// A run, or a report on pipelines, as the HTML page holds it.
import { groupBy } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import type { Mismatch } from '../compare/expectation.js';
import { byColumn, type Result, type Run, type SourceEvidence } from '../harness/result.js';
import { type Listing, readFinding } from '../sweep/finding/read.js';
import { columnKeyOf, describeCompilerUse, type Outcome, standingOf } from './outline.js';
import type {
  PageColumn,
  PageData,
  PageMismatch,
  PageResult,
  PageSource,
  PictureRole,
  Reference,
} from './page-data.js';
import { PageTables } from './page-tables.js';
import type { Details, PipelineReport } from './pipeline-report.js';
import { KINDS } from './style.js';

type Subject = Pick<Result, 'backend' | 'device' | 'compiler'>;

/** The compiler's version, the device and its driver are named only where they tell it from another. */
function columnOf(own: Subject, all: readonly Subject[], validation: boolean | undefined): PageColumn {
  const { backend, device, compiler } = own;
  const peers = all.filter((each) => each.backend === backend);
  const hasRival = peers.some((each) => each.device.name !== device.name);
  const hasTwin = peers.some((each) => each.device.name === device.name && each.device.driver !== device.driver);
  const hasVersions = all.some(
    ({ compiler: other }) => other?.name === compiler?.name && other?.version !== compiler?.version,
  );
  const route = compiler && (hasVersions ? describeCompilerUse(compiler) : compiler.name);
  const driver = hasTwin ? [device.driver] : [];
  const which = hasRival || hasTwin ? `: ${[device.name, ...driver].join(', ')}` : '';
  const facts = [
    ...[backend, compiler && describeCompilerUse(compiler), device.name, KINDS[device.kind], device.driver],
    validation !== undefined && `validation ${validation ? 'on' : 'off'}`,
  ];
  return {
    head: [backend, device.name, ...driver, KINDS[device.kind]],
    subhead: compiler && [compiler.name, ...(hasVersions ? [compiler.version] : [])],
    label: `${backend}${route ? `, ${route}` : ''}${which}`,
    description: facts.filter(Boolean).join(' · '),
  };
}

function columnsOf({ backends, compilers, results }: Run): Map<string, PageColumn> {
  const uses = groupBy(backends, columnKeyOf);
  // A merged report need not have every compiler on every device, so there only results make columns.
  const all: readonly Subject[] = compilers ? results : [...backends, ...results];
  const distinct = [...new Map(all.map((each) => [columnKeyOf(each), each])).values()].sort(byColumn(compilers));
  const deviceOf = ({ backend, device }: Subject): string => columnKeyOf({ backend, device });
  const subjects = [...groupBy(distinct, deviceOf).values()].flat();
  return new Map(
    subjects.map((each) => {
      const validation = uses.get(deviceOf(each))?.every((use) => use.validation);
      return [columnKeyOf(each), columnOf(each, subjects, validation)];
    }),
  );
}

/** Lower is more urgent. */
function rankOf(results: readonly Outcome[]): number {
  if (results.some(({ fault }) => fault)) return 0;
  return results.some(({ status }) => status !== 'pass' && status !== 'skip') ? 1 : 2;
}

/** One at a time, so that only one picture is in memory. */
async function inTurn<In, Out>(items: readonly In[] | undefined, make: (item: In) => Promise<Out>): Promise<Out[]> {
  const made: Out[] = [];
  for (const item of items ?? []) made.push(await make(item));
  return made;
}

async function pageMismatchOf(mismatch: Mismatch, tables: PageTables): Promise<PageMismatch> {
  const pictures: Partial<Record<PictureRole, Reference>> = {};
  for (const [role, path] of Object.entries(mismatch.image?.files ?? {}) as [PictureRole, string][]) {
    pictures[role] = await tables.addPicture(path);
  }
  const file = mismatch.image?.values?.file;
  return { ...mismatch, pictures, texels: file === undefined ? undefined : await tables.addTexels(file) };
}

type Entry = Outcome & Details & { readonly listings?: readonly Listing[] };

/** With what the folders of its findings hold. */
function withFindings(entry: Entry): Entry {
  const stored = (entry.findings ?? []).map((scene) => {
    try {
      return readFinding(scene);
    } catch (error) {
      return { account: messageOf(error), listings: [] };
    }
  });
  const message = [entry.message, ...stored.map(({ account }) => account)].filter(Boolean).join('\n\n');
  return { ...entry, message, listings: stored.flatMap(({ listings }) => listings) };
}

async function pageResultOf(result: Entry, column: number, tables: PageTables): Promise<PageResult> {
  const { status, verdict, fault, message, duration, repeat, attempts, unmet, unread = [] } = result;
  async function sourceOf({ file, firstLine, source }: SourceEvidence): Promise<PageSource> {
    return { file, firstLine, source: await tables.addText(source) };
  }
  const listings = [...unread.map((each) => ({ ...each, outputs: [] })), ...(result.listings ?? [])];
  return {
    ...{ column, status, verdict, fault, message, duration, repeat, attempts, unmet },
    standing: standingOf(result).replace(status, verdict ?? status),
    diagnostics: await tables.addList(result.diagnostics),
    wiring: await tables.addList(result.wiring),
    mismatches: await inTurn(result.mismatches, (mismatch) => pageMismatchOf(mismatch, tables)),
    shaders: await inTurn(result.shaders, async (shader) => ({
      ...shader,
      ...(await sourceOf(shader)),
      ran: shader.ran ? await tables.addText(shader.ran) : undefined,
      origin: shader.origin && (await sourceOf(shader.origin)),
    })),
    listings: await inTurn(listings, async (listing) => ({
      ...(await sourceOf(listing)),
      outputs: await inTurn(listing.outputs, sourceOf),
    })),
  };
}

export async function pageDataOf(run: Run): Promise<PageData> {
  const columns = columnsOf(run);
  const keys = [...columns.keys()];
  const tables = new PageTables();
  // In the order of urgency, so that faults have the first claim on the room.
  const groups = [...groupBy(run.results, ({ scene }) => scene)].sort(([, a], [, b]) => rankOf(a) - rankOf(b));
  const scenes = await inTurn(groups, async ([name, results]) => {
    const own = await inTurn(results, (result) => pageResultOf(result, keys.indexOf(columnKeyOf(result)), tables));
    return {
      name,
      summary: results.find(({ summary }) => summary)?.summary,
      results: own.sort((a, b) => a.column - b.column),
    };
  });
  return { noun: 'scene', columns: [...columns.values()], scenes, causes: [], ...tables.entries };
}

export async function pipelinePageDataOf({ pipelines, noun = 'pipeline' }: PipelineReport): Promise<PageData> {
  const tables = new PageTables();
  const entries = pipelines.map((each) => ({ ...each, ...each.details })).sort((a, b) => rankOf([a]) - rankOf([b]));
  const causesOf = ({ causes, status, message }: (typeof entries)[number]): string[] => [
    ...new Set(causes ?? (status === 'pass' ? [] : message.split('\n', 1).filter(Boolean))),
  ];
  // The causes of faults first, and then the commonest.
  const uses = entries.flatMap((entry) => causesOf(entry).map((cause) => ({ ...entry, cause })));
  const ranked = [...groupBy(uses, ({ cause }) => cause)].sort(
    ([, a], [, b]) => rankOf(a) - rankOf(b) || b.length - a.length,
  );
  const indices = new Map(ranked.map(([cause], index) => [cause, index]));
  const scenes = await inTurn(entries, async (entry) => {
    const causes = causesOf(entry).flatMap((cause) => indices.get(cause) ?? []);
    return {
      name: entry.name,
      summary: entry.summary,
      results: [{ ...(await pageResultOf(withFindings(entry), 0, tables)), causes }],
    };
  });
  const columns = [{ head: ['verdict'], label: noun, description: '' }];
  return { noun, columns, scenes, causes: [...indices.keys()], ...tables.entries };
}
