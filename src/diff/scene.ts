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

/** A scene allows this many times the usual tolerance, and leaves out the values that noise takes past that. */
const ALLOWANCE = 2;

function shown({ values, cells }: ExpectedOutput, place: number): Value {
  const value = values[place] ?? 0;
  return typeof value === 'bigint' ? value : Number(showValue(value, cells[place]?.field));
}

/** `places` are a run of a buffer, whole texels that follow each other, or some channels of one texel. */
function expectationOf(
  output: ExpectedOutput,
  places: readonly number[],
  spread: number,
  allowance = 1,
): ExpectDefinition {
  const { name, image, format, cells } = output;
  const { offset, field, scalar } = required(cells[places[0] ?? 0], 'a cell');
  const { absolute, relative } = toleranceOf(field, spread);
  const isExact = !isFloat(field) && !image;
  const slack = {
    absolute: Number((allowance * absolute).toPrecision(3)),
    ...(relative > 0 && { relative: allowance * relative }),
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

function isSteady(output: ExpectedOutput, place: number): boolean {
  const { field } = required(output.cells[place], 'a cell');
  const [usual, needed] = [toleranceOf(field), toleranceOf(field, output.spreads[place])];
  const room = (ALLOWANCE - 1) * (usual.absolute + usual.relative * Math.abs(Number(output.values[place])));
  return !causesAt(output, place) && needed.absolute - usual.absolute <= room;
}

function groupsIn(output: ExpectedOutput): number[][] {
  const { cells, image, format } = output;
  if (!image && !format) {
    return runsOf(cells, (place) => isSteady(output, place)).map(({ start, end }) =>
      range(end - start).map((step) => start + step),
    );
  }
  const channels = channelsIn(output);
  const groups: number[][] = [];
  for (const texel of range(cells.length / channels)) {
    const places = range(channels)
      .map((channel) => texel * channels + channel)
      .filter((place) => isSteady(output, place));
    const last = groups.at(-1);
    const isWhole = places.length === channels;
    if (isWhole && last && last.length % channels === 0 && last.at(-1) === texel * channels - 1) last.push(...places);
    else if (isWhole || (image && places.length > 0)) groups.push(places);
  }
  return groups;
}

function expectationsOf({ outputs }: ExpectedTrial): StepDefinition[] {
  return outputs.flatMap((output) =>
    groupsIn(output).map((places) => ({ expect: expectationOf(output, places, 0, ALLOWANCE) })),
  );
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
  const expectations = [...(wrong ? [firstExpectation(wrong)] : []), ...trials.flatMap(expectationsOf)];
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
