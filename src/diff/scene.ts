// A fixture and what its reference computed, as a plain scene with its shader files.
import { basename, resolve, sep } from 'node:path';
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { isFloat, type Value } from '../compare/fields.js';
import { showValue } from '../compare/relation.js';
import { directivesOf, isInclude, sourceTextOf, withoutComments } from '../compilers/includes.js';
import { extensionFor, LANGUAGE_TRAITS } from '../compilers/language.js';
import { canRead, DEFAULT_COMPILER } from '../compilers/under-test.js';
import { contentOf } from '../compilers/words.js';
import type { ExpectDefinition, SceneDefinition, ShaderDefinition, StepDefinition } from '../scene/definition.js';
import { type NamedFile, STORED_COMPILER } from '../sweep/finding/repeat.js';
import { causesAt, type WrongValue } from './compare.js';
import type { Fixture } from './fixture/fixture.js';
import { runsOf } from './fixture/trial.js';
import type { ExpectedOutput, ExpectedTrial } from './reference.js';
import type { Side } from './side.js';
import { toleranceOf } from './tolerance.js';
import type { StageView } from './view.js';

export interface SceneFiles {
  readonly scene: SceneDefinition;
  readonly files: readonly NamedFile[];
}

export interface SceneOptions {
  /** The stages under test go through its compiler. */
  readonly subject?: Side;
  /** It is expected first. */
  readonly wrong?: WrongValue;
}

/** A value's tolerance in a scene may be that of a neighbour which noise moves this many times as far. */
const SHARED_SPREADS = 4;

function shown({ values, cells }: ExpectedOutput, place: number): Value {
  const value = values[place] ?? 0;
  return typeof value === 'bigint' ? value : Number(showValue(value, cells[place]?.field));
}

/** `places` are a run of a buffer, whole texels that follow each other, or some channels of one texel. */
function expectationOf(output: ExpectedOutput, places: readonly number[], spread: number): ExpectDefinition {
  const { name, image, format, cells } = output;
  const { offset, field, scalar } = required(cells[places[0] ?? 0], 'a cell');
  const { absolute, relative } = toleranceOf(field, spread);
  const isExact = !isFloat(field) && !image;
  const slack = {
    absolute: Number(absolute.toPrecision(3)),
    ...(relative > 0 && { relative }),
  };
  const tolerance = absolute > 0 && !(isExact && scalar) && { tolerance: slack };
  const equals = places.map((place) => shown(output, place));
  if (!image) return { buffer: name, offset, ...(scalar ? { type: scalar } : { format }), equals, ...tolerance };
  const source = { image: name, ...(image.aspect !== 'color' && { aspect: image.aspect }) };
  const channels = channelsIn(output);
  if (places.length % channels === 0) return { ...source, offset, equals, ...tolerance };
  const [texel, [width = 1, height = 1]] = [Math.floor((places[0] ?? 0) / channels), image.size];
  const color = range(channels).map((channel) =>
    places.includes(texel * channels + channel) ? shown(output, texel * channels + channel) : null,
  );
  const rect: [number, number, number, number] = [texel % width, Math.floor(texel / width) % height, 1, 1];
  return { ...source, rect, layer: Math.floor(texel / width / height), color, ...tolerance };
}

function channelsIn({ cells }: ExpectedOutput): number {
  const next = cells.findIndex(({ offset }) => offset > 0);
  return next < 0 ? cells.length : next;
}

/** The compared cells that one expectation must take together: each scalar of a buffer, or a texel's channels. */
function unitsIn(output: ExpectedOutput): number[][] {
  const { cells, image, format } = output;
  const width = image || format ? channelsIn(output) : 1;
  return range(cells.length / width)
    .map((unit) =>
      range(width)
        .map((channel) => unit * width + channel)
        .filter((place) => !causesAt(output, place)),
    )
    .filter(({ length }) => length === width || (image && length > 0));
}

/** Neighbours share an expectation, as long as that loosens none of them by much. */
function expectationsFor(output: ExpectedOutput): StepDefinition[] {
  const { cells, values, spreads, image, format } = output;
  const width = image || format ? channelsIn(output) : 1;
  const runs = new Set(image || format ? [] : runsOf(cells).map(({ start }) => start));
  const groups: { places: number[]; spread: number; most: number }[] = [];
  for (const places of unitsIn(output)) {
    const [first = 0] = places;
    const spread = Math.max(...places.map((place) => spreads[place] ?? 0));
    const { absolute, relative } = toleranceOf(required(cells[first], 'a cell').field);
    const most = SHARED_SPREADS * spread + (absolute + relative * Math.abs(Number(values[first]))) / SHARED_SPREADS;
    const last = groups.at(-1);
    const follows =
      last?.places.at(-1) === first - 1 &&
      !runs.has(first) &&
      (last.places.length + places.length) % width === 0 &&
      places.length === width;
    if (follows && Math.max(last.spread, spread) <= Math.min(last.most, most)) {
      last.places.push(...places);
      [last.spread, last.most] = [Math.max(last.spread, spread), Math.min(last.most, most)];
    } else groups.push({ places, spread, most });
  }
  return groups.map(({ places, spread }) => ({ expect: expectationOf(output, places, spread) }));
}

function firstExpectation({ output, place }: WrongValue): StepDefinition {
  const channels = channelsIn(output);
  const places = output.format ? range(channels).map((channel) => place - (place % channels) + channel) : [place];
  return { expect: expectationOf(output, places, output.spreads[place] ?? 0) };
}

/** A source that includes other files goes as SPIR-V, unless its compiler reads the text. Then it stays where it is. */
function sourceOf(
  { loaded, shader }: StageView,
  hasOthers: boolean,
  { subject }: SceneOptions,
): { shader: ShaderDefinition; files: NamedFile[] } {
  const { language, module } = loaded;
  const translation = subject?.compiler?.translationFor(subject.harness.backend);
  const {
    stage = loaded.entryPoint.stage,
    entryPoint,
    defines,
    constants,
    targetEnvironment,
    optimizerPasses,
  } = shader;
  const common = {
    stage,
    entryPoint,
    ...(Object.keys(constants).length > 0 && { constants }),
    compiler: translation?.isFinished ? STORED_COMPILER : subject?.compiler?.name,
  };
  const settings = {
    language,
    ...(Object.keys(defines ?? {}).length > 0 && { defines }),
    targetEnvironment,
    optimizerPasses: optimizerPasses && [...optimizerPasses],
  };
  const own = basename(shader.file).replace(/[^\p{L}\p{N}._-]+/gu, '_');
  const base = hasOthers || /^partner\./i.test(own) ? `${stage}-${own}` : own;
  const text = language === 'spirv' ? undefined : sourceTextOf(shader);
  if (text !== undefined && !directivesOf(withoutComments(text)).some(isInclude)) {
    const known = LANGUAGE_TRAITS[language].extensions.some((extension) =>
      base.toLowerCase().endsWith(`.${extension}`),
    );
    const file = known ? base : `${base}.${extensionFor(language, stage)}`;
    return { shader: { file, ...common, ...settings }, files: [[file, text]] };
  }
  if (canRead(translation?.from ?? 'spirv', 'spirv')) {
    const file = /\.spv$/i.test(base) ? base : `${base}.spv`;
    return { shader: { file, ...common }, files: [[file, contentOf(module.code)]] };
  }
  const from = (path: string): string => resolve(path).replaceAll(sep, '/');
  return {
    shader: { file: from(shader.file), ...common, ...settings, includePaths: shader.includePaths?.map(from) },
    files: [],
  };
}

/** With no trial of a reference, the first runs, and the scene only asks that it be accepted. */
export function sceneFilesOf(fixture: Fixture, trials: readonly ExpectedTrial[], options: SceneOptions): SceneFiles {
  const { wrong } = options;
  const sources = fixture.views.map((view) => sourceOf(view, fixture.views.length > 1, options));
  const [before = [], after = []] = fixture.partners.map((own) =>
    own.map(({ file, content = '' }) => ({
      shader: { file, compiler: DEFAULT_COMPILER },
      files: [[file, content] as const],
    })),
  );
  const all = [...before, ...sources, ...after];
  const scene = fixture.definition(
    trials.length > 0 ? trials.map(({ trial }) => trial) : [0],
    all.map(({ shader }) => shader),
  );
  const expectations = [
    ...(wrong ? [firstExpectation(wrong)] : []),
    ...trials.flatMap(({ outputs }) => outputs.flatMap(expectationsFor)),
  ];
  // A scene must expect something. This holds whenever its step is accepted and ends.
  const ends: Partial<SceneDefinition> = { buffers: { ...scene.buffers, unused: { type: 'u32', data: [0] } } };
  const steps = [
    ...scene.steps,
    ...(expectations.length > 0 ? expectations : [{ expect: { buffer: 'unused', equals: [0] } }]),
  ];
  return {
    scene: { ...scene, ...(expectations.length === 0 && ends), steps },
    files: all.flatMap(({ files }) => files),
  };
}
