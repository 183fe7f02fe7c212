// A shape as a scene. The sweep runs this very definition, so a finding's scene file does what the sweep saw.
import { groupBy, range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { DEFAULT_COMPILER } from '../compilers/under-test.js';
import { TESSELLATION_BUFFERS } from '../interface/tessellation.js';
import type { DrawDefinition, SceneDefinition, ShaderDefinition, StepDefinition } from '../scene/definition.js';
import type { Attempt } from './family.js';
import { rowOf, TOLERANCE } from './picture.js';
import { asFlatGlsl, cellsOf, colorTargets, DRIFT, type Link, pipelineOf, type ShapePipeline } from './pipeline.js';
import type { Shape } from './shape.js';
import { type Source, WRITERS, writeSources } from './write/skeleton.js';

export interface ShapeScene {
  readonly pipeline: ShapePipeline;
  readonly sources: readonly Source[];
  /** It holds the sources' text as well as their names. */
  readonly scene: SceneDefinition;
}

const VERTEX_FORMATS = { f32: 'float32', i32: 'sint32', u32: 'uint32' } as const;
/** Three records of the most locations, at 16 bytes each and as much again for padding. */
const RECORD_WORDS = 3 * 16 * 8;

/** A buffer for each scalar type, with its attributes one after another. */
function vertexInputOf({ outputs }: Link): Pick<SceneDefinition, 'buffers'> & Pick<DrawDefinition, 'vertexBuffers'> {
  const groups = groupBy(cellsOf(outputs.values), ({ scalar }) => scalar);
  const buffers: NonNullable<SceneDefinition['buffers']> = {};
  const vertexBuffers = (['f32', 'i32', 'u32'] as const).flatMap((type) => {
    const cells = groups.get(type);
    if (!cells) return [];
    const buffer = `${type}-attributes`;
    const numbersAt = (vertex: number): number[] =>
      cells.flatMap(({ numbers }) => Array.from(numbers, (number) => (number ? number + DRIFT * vertex : 0)));
    buffers[buffer] = { type, data: range(3).map(numbersAt) };
    const attributes = cells.map(({ location, numbers: { length } }) => ({
      location,
      format: `${VERTEX_FORMATS[type]}${length > 1 ? `x${length}` : ''}`,
    }));
    return [{ buffer, attributes }];
  });
  return vertexBuffers.length > 0 ? { buffers, vertexBuffers } : {};
}

function sourcesOf(
  pipeline: ShapePipeline,
  { compiler, only }: Attempt<Shape>,
): { sources: Source[]; shaders: ShaderDefinition[] } {
  const tested = only ? [only] : pipeline.stages;
  // By default HLSL and Slang go through the very compilers that may be under test, so the other stages are GLSL.
  const partner = pipeline.language === 'glsl' || !only ? pipeline : asFlatGlsl(pipeline);
  const others = pipeline.stages.filter((stage) => !tested.includes(stage));
  const sources = [...writeSources(pipeline, tested), ...writeSources(partner, others)];
  const shaders = pipeline.stages.map((stage): ShaderDefinition => {
    const { file, text, stages } = required(
      sources.find((source) => source.stages.includes(stage)),
      "a stage's source",
    );
    return {
      file,
      ...(stages.length > 1 && { entryPoint: WRITERS[pipeline.language].entryName(stage) }),
      ...(compiler && { compiler: tested.includes(stage) ? compiler.name : DEFAULT_COMPILER }),
      source: text,
    };
  });
  return { sources, shaders };
}

export function shapeSceneOf(attempt: Attempt<Shape>): ShapeScene {
  const { shape, profile, compiler, only } = attempt;
  const pipeline = attempt.control === 'flat' ? asFlatGlsl(pipelineOf(shape)) : pipelineOf(shape);
  const { sources, shaders } = sourcesOf(pipeline, attempt);
  const { stages, links } = pipeline;
  const { buffers, vertexBuffers } = vertexInputOf(required(links[0], 'the first link'));
  const row = rowOf(pipeline);
  const targets = colorTargets(required(links.at(-1), 'the last link').outputs.values);
  const imageAt = (location: number): string => `color${location}`;
  const expects = targets.map(({ location, numbers }, index): StepDefinition => {
    const image = imageAt(location);
    return { expect: index === 0 ? { image, equals: row, tolerance: TOLERANCE } : { image, color: [...numbers] } };
  });

  const kernel = stages[0] === 'compute' ? shaders.shift() : undefined;
  const recordsAt = (binding: number): Pick<DrawDefinition, 'bind'> => ({ bind: [{ binding, buffer: 'records' }] });
  const placesVertices = compiler && (only === undefined || only === stages.at(-2));
  const draw: DrawDefinition = {
    shaders,
    targets: range(Math.max(...targets.map(({ location }) => location)) + 1).map((location) =>
      targets.some((target) => target.location === location) ? imageAt(location) : null,
    ),
    ...(stages[0] === 'mesh' ? { groups: [1] } : { vertices: 3 }),
    ...(stages.includes('tessellation-control') && { patchSize: 3 }),
    ...(vertexBuffers && { vertexBuffers }),
    ...(kernel && recordsAt(TESSELLATION_BUFFERS.input)),
    // The picture is the same either way up. This way, we need not touch the compiler's output to turn it over.
    ...(placesVertices && { clipY: compiler.translationFor(profile.backend).flipsY ? 'down' : 'up' }),
  };
  const dispatch = kernel && { shaders: [kernel], groups: [3], ...recordsAt(TESSELLATION_BUFFERS.output) };
  const scene: SceneDefinition = {
    backends: [profile.backend],
    ...(!compiler && attempt.control !== 'untouched' && { legalize: { flatten: true } }),
    ...(kernel ? { buffers: { records: { type: 'u32', count: RECORD_WORDS } } } : buffers && { buffers }),
    images: Object.fromEntries(
      targets.map(({ location, format }) => [imageAt(location), { format, size: [row.length, 1] }]),
    ),
    steps: [...(dispatch ? [{ dispatch }] : []), { draw }, ...expects],
  };
  return { pipeline, sources, scene };
}
