// GitHub Actions' workflow commands, which put each fault on its line of the scene or the shader.
import { relative, sep } from 'node:path';
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import { isInside } from '../base/files.js';
import type { Result, Run } from '../harness/result.js';
import { accountOf, gapsOf, routeOf } from './outline.js';
import type { Annotation, PipelineReport } from './pipeline-report.js';
import { describeDevice, printable } from './style.js';

type Level = Annotation['level'];

/** GitHub shows ten of each level for a step, and drops the rest without a word. */
const MOST_SHOWN = 10;
const LONGEST_MESSAGE = 4000;

function command(level: Level, message: string, properties: Record<string, string | number | undefined>): string {
  const encode = (text: string, special: RegExp): string => printable(text).replace(special, encodeURIComponent);
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${encode(String(value), /[%\n:,]/g)}`],
  );
  return `::${level} ${pairs.join(',')}::${encode(message, /[%\n]/g)}\n`;
}

/** GitHub wants a path from the repository's root, which need not be the working directory. */
function fileOf(scene: string): string | undefined {
  const root = process.env.GITHUB_WORKSPACE || '.';
  return isInside(root, scene) ? relative(root, scene).replaceAll(sep, '/') : undefined;
}

/** For results of one scene whose messages have the same first line. */
function annotationOf(level: Level, alike: readonly Result[]): Annotation {
  const first = required(alike[0], 'a result');
  const { scene, line, repeat } = first;
  const message = [
    accountOf(first).slice(0, LONGEST_MESSAGE),
    ...alike.map((each) => `on ${each.backend}: ${describeDevice(each.device)}${routeOf(each)}`),
    ...(repeat ? [`repeat: ${repeat}`] : []),
  ].join('\n');
  const backends = [
    ...new Set(alike.map(({ backend, compiler }) => (compiler ? `${backend} through ${compiler.name}` : backend))),
  ].join(', ');
  return { level, title: `${scene} [${backends}]`, message, file: scene, line, count: alike.length };
}

function annotateAll(level: Level, annotations: readonly Annotation[], room: number): string[] {
  const own = annotations.filter((each) => each.level === level);
  const shown = own.length > room ? room - 1 : room;
  const rest = own.slice(shown).reduce((sum, { count }) => sum + count, 0);
  const more = command(level, `${rest} more like these; the log and the other reports have all`, {
    title: 'interstage',
  });
  const commands = own.slice(0, shown).map(({ title, message, file: path, line }) => {
    const file = fileOf(path);
    return command(level, message, { file, line: file && line, title });
  });
  return [...commands, ...(rest > 0 ? [more] : [])];
}

function commandsOf(annotations: readonly Annotation[], gaps: readonly string[]): string {
  const text = gaps.join('\n').slice(0, LONGEST_MESSAGE);
  const head = text ? [command('error', text, { title: 'The run is incomplete' })] : [];
  return [
    ...head,
    ...annotateAll('error', annotations, MOST_SHOWN - head.length),
    ...annotateAll('warning', annotations, MOST_SHOWN),
  ].join('');
}

export function render(run: Run): string {
  const annotate = (level: Level, results: readonly Result[]): Annotation[] =>
    [...groupBy(results, (each) => `${each.scene}\n${accountOf(each).split('\n', 1)}`).values()].map((alike) =>
      annotationOf(level, alike),
    );
  const faults = run.results.filter(({ fault }) => fault);
  const flakes = run.results.filter(({ status, fault, expected }) => status === 'flake' && !fault && !expected);
  return commandsOf([...annotate('error', faults), ...annotate('warning', flakes)], gapsOf(run));
}

export function renderPipelines({ annotations, gaps }: PipelineReport): string {
  return commandsOf(
    annotations.map((each) => ({ ...each, message: each.message.slice(0, LONGEST_MESSAGE) })),
    gaps,
  );
}
