// JUnit XML in Jenkins' schema, which GitLab, Azure and CircleCI read too. It is red exactly when the run is.
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Result, Run } from '../harness/result.js';
import { accountOf, columnKeyOf, escapeMarkup, gapsOf, type Outcome, picturesOf, routeOf } from './outline.js';
import type { PipelineReport } from './pipeline-report.js';
import { describeDevice } from './style.js';

type Attributes = Readonly<Record<string, string | number>>;

interface Case {
  readonly kind?: 'failure' | 'error' | 'skipped';
  readonly xml: string;
}

const LONGEST_HEADLINE = 500;

/** `content` is XML. */
function element(name: string, attributes: Attributes, content: string = ''): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escapeMarkup(String(value)).replaceAll('\n', '&#10;').replaceAll('\t', '&#9;')}"`,
  );
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

function block(children: readonly string[], depth: number): string {
  const lines = children.map((child) => `\n${'  '.repeat(depth + 1)}${child}`);
  return lines.length > 0 ? `${lines.join('')}\n${'  '.repeat(depth)}` : '';
}

const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);

/** Jenkins and GitLab publish any file that a test's output names in this way. */
const withoutAttachments = (text: string): string => text.replaceAll('[[ATTACHMENT|', '[[ ATTACHMENT|');

/** What the baseline knows is neither a pass nor a failure. */
function kindOf({ status, fault }: Outcome): Case['kind'] {
  if (fault) return ['error', 'crash', 'timeout'].includes(status) ? 'error' : 'failure';
  return status === 'pass' || status === 'flake' ? undefined : 'skipped';
}

function caseOf(name: string, result: Outcome, classname: string): Case {
  const { status, message, duration, repeat } = result;
  const kind = kindOf(result);
  const account = withoutAttachments(accountOf(result));
  const children: string[] = [];
  if (kind === 'skipped') children.push(element(kind, {}, escapeMarkup(account)));
  else if (kind) {
    const headline = (account.split('\n', 1)[0] ?? '').slice(0, LONGEST_HEADLINE);
    const body = repeat ? `${account}\nrepeat: ${withoutAttachments(repeat)}` : account;
    children.push(element(kind, { type: status, message: headline }, escapeMarkup(body)));
  }
  const output = picturesOf(result).map(({ path }) => `[[ATTACHMENT|${withoutAttachments(path)}]]`);
  if (!kind && message) output.unshift(account);
  if (output.length > 0) children.push(element('system-out', {}, escapeMarkup(output.join('\n'))));
  return { kind, xml: element('testcase', { name, classname, time: seconds(duration) }, block(children, 2)) };
}

function tally(cases: readonly Case[]): Record<'tests' | 'failures' | 'errors' | 'skipped', number> {
  const count = (kind: Case['kind']): number => cases.filter((each) => each.kind === kind).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
}

interface Suite {
  readonly attributes: Attributes;
  readonly properties: Attributes;
  readonly cases: readonly Case[];
}

function suiteOf(results: readonly Result[]): Suite {
  const { backend, device, compiler } = required(results[0], "a suite's first result");
  // Readers tell tests apart by class and name, so the device belongs in the class. Jenkins splits it at a dot.
  const route = routeOf({ compiler });
  const classname = `${backend}.${`${device.name}${route}`.replaceAll('.', '_')}`;
  const time = seconds(results.reduce((sum, { duration }) => sum + duration, 0));
  return {
    attributes: { name: `${backend}: ${describeDevice(device)}${route}`, time },
    properties: {
      backend,
      device: device.name,
      kind: device.kind,
      driver: device.driver,
      ...(compiler && { compiler: compiler.name, compilerVersion: compiler.version }),
    },
    cases: results.map((result) => caseOf(result.scene, result, classname)),
  };
}

function gapCase(gap: string): Case {
  const error = element('error', { type: 'incomplete', message: gap });
  return { kind: 'error', xml: element('testcase', { name: gap, classname: 'interstage' }, block([error], 2)) };
}

function writeSuite({ attributes, properties, cases }: Suite): string {
  const entries = Object.entries(properties).map(([name, value]) => element('property', { name, value }));
  const head = entries.length > 0 ? [element('properties', {}, block(entries, 2))] : [];
  return element('testsuite', { ...attributes, ...tally(cases) }, block([...head, ...cases.map(({ xml }) => xml)], 1));
}

function document(given: readonly Suite[], gaps: readonly string[], duration: number): string {
  const suites = [...given];
  if (gaps.length > 0) suites.push({ attributes: { name: 'interstage' }, properties: {}, cases: gaps.map(gapCase) });
  const { tests, failures, errors } = tally(suites.flatMap(({ cases }) => cases));
  const totals = { name: 'interstage', tests, failures, errors, time: seconds(duration) };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, block(suites.map(writeSuite), 0))}\n`;
}

export function render(run: Run): string {
  return document([...groupBy(run.results, columnKeyOf).values()].map(suiteOf), gapsOf(run), run.duration);
}

export function renderPipelines({ suite, pipelines, gaps, duration }: PipelineReport): string {
  const cases = pipelines.map((pipeline) => caseOf(pipeline.name, pipeline, suite));
  return document([{ attributes: { name: suite, time: seconds(duration) }, properties: {}, cases }], gaps, duration);
}
