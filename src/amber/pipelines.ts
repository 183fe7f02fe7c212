// PIPELINE and DERIVE_PIPELINE.
import { required } from '../base/errors.js';
import { MAX_IMAGE_EXTENT } from '../scene/limits.js';
import { parseBind, parseIndexData, parseVertexData } from './bind.js';
import { declare } from './buffers.js';
import type { AmberBuffer, AmberFile, AmberPipeline, Target } from './model.js';
import { parseAttach, parseOptimization, parseSubgroup } from './shaders.js';
import { KEEP_STENCIL, parseBlend, parseDepth, parseStencil, parseViewport } from './state.js';
import { type Choices, named } from './tokens.js';
import { plainType } from './types.js';

const DEFAULT_TARGET = 'framebuffer';

const DEFAULTS = {
  shaders: new Map(),
  bound: new Map(),
  colors: new Map(),
  vertexData: new Map(),
  resolves: [],
  size: [250, 250],
  patchSize: 3,
  depth: { test: false, write: false, clamp: false, compare: 'always' },
  stencil: { test: false, front: KEEP_STENCIL, back: KEEP_STENCIL },
} as const;

type Statement = (file: AmberFile, pipeline: AmberPipeline, parent?: AmberPipeline) => void;

const STATEMENTS: Choices<Statement> = {
  ATTACH: parseAttach,
  BIND: parseBind,
  BLEND: parseBlend,
  DEPTH: parseDepth,
  INDEX_DATA: parseIndexData,
  SHADER_OPTIMIZATION: parseOptimization,
  STENCIL: parseStencil,
  SUBGROUP: parseSubgroup,
  VERTEX_DATA: parseVertexData,
  VIEWPORT: parseViewport,
  FRAMEBUFFER_SIZE({ tokens }, pipeline) {
    pipeline.size = [
      tokens.integer('the width', 1, MAX_IMAGE_EXTENT),
      tokens.integer('the height', 1, MAX_IMAGE_EXTENT),
    ];
    tokens.endLine();
  },
  PATCH_CONTROL_POINTS({ tokens }, pipeline) {
    pipeline.patchSize = tokens.integer('the count of control points', 1);
    tokens.endLine();
  },
  POLYGON_MODE({ tokens }, pipeline) {
    pipeline.polygonMode = tokens.choice(named('fill', 'line', 'point'));
    tokens.endLine();
  },
};

export function targetsOf({ colors, depthStencil, resolves }: AmberPipeline): Target[] {
  const whole = [...(depthStencil ? [depthStencil] : []), ...resolves];
  return [...colors.values(), ...whole.map((buffer) => ({ buffer, mipLevel: 0 }))];
}

/** A target takes its size from the pipeline, whatever it was declared with. */
function sizeTargets(pipeline: AmberPipeline): void {
  for (const { buffer, mipLevel } of targetsOf(pipeline)) {
    const [width, height] = [pipeline.size[0] << mipLevel, pipeline.size[1] << mipLevel];
    buffer.size = [width, height, 1];
    buffer.count = width * height;
    buffer.dimension = '2d';
  }
}

function parseBody(file: AmberFile, pipeline: AmberPipeline, parent?: AmberPipeline): void {
  const { tokens } = file;
  const { name, kind, line } = pipeline;
  tokens.endLine();
  tokens.block(`PIPELINE ${name}`, () => tokens.choice(STATEMENTS)(file, pipeline, parent));
  const first = kind === 'compute' ? 'compute' : 'vertex';
  if (!pipeline.shaders.has(first)) tokens.fail(`the pipeline ${name} has no ${first} shader`, line);
  sizeTargets(pipeline);
  file.pipelines.add(name, pipeline);
}

export function parsePipeline(file: AmberFile): void {
  const { tokens } = file;
  if (tokens.at('raytracing', 'ray_tracing')) tokens.unsupported('ray tracing');
  const kind = tokens.choice(named('compute', 'graphics'));
  parseBody(file, { ...DEFAULTS, kind, name: file.pipelines.fresh(), line: tokens.line });
}

export function parseDerivedPipeline(file: AmberFile): void {
  const name = file.pipelines.fresh();
  file.tokens.keyword('FROM');
  const parent = file.pipelines.read();
  parseBody(file, { ...parent, name, line: file.tokens.line }, parent);
}

function defaultTarget(file: AmberFile): AmberBuffer {
  return declare(file, DEFAULT_TARGET, required(plainType('B8G8R8A8_UNORM'), 'the default format'));
}

/** Once the file has been read: a pipeline with no colour target draws to the buffer named `framebuffer`, or to its own. */
export function finishPipelines(file: AmberFile): void {
  const declared = file.buffers.find(DEFAULT_TARGET);
  for (const pipeline of file.pipelines.all) {
    const sizesIt = pipeline.kind === 'graphics' || declared?.count === 0;
    if (pipeline.colors.size > 0 || !sizesIt) continue;
    pipeline.colors = new Map([[0, { buffer: declared ?? defaultTarget(file), mipLevel: 0 }]]);
    sizeTargets(pipeline);
  }
  for (const pipeline of file.pipelines.all.filter(({ kind }) => kind === 'graphics')) {
    for (const { buffer, mipLevel } of targetsOf(pipeline)) {
      const [wanted, actual] = [
        pipeline.size.map((extent) => extent << mipLevel).join('x'),
        buffer.size.slice(0, 2).join('x'),
      ];
      if (wanted !== actual)
        file.tokens.fail(
          `${pipeline.name} needs ${buffer.name} to be ${wanted}, and a later line makes it ${actual}`,
          pipeline.line,
        );
    }
  }
}
