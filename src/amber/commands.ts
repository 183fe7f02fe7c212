// The statements that do something: RUN, CLEAR, COPY and EXPECT, and REPEAT around them.
import { MAX_COMMANDS } from '../scene/limits.js';
import { parseExpect } from './expect.js';
import type { Action, AmberFile, AmberPipeline, Step } from './model.js';
import { type Choices, named, type Tokens } from './tokens.js';
import { TOPOLOGY_NAMES } from './words.js';

const COORDINATE = 2 ** 31;

function readGraphics({ tokens, pipelines }: AmberFile): AmberPipeline {
  const pipeline = pipelines.read();
  return pipeline.kind === 'graphics' ? pipeline : tokens.fail(`${pipeline.name} is not a graphics pipeline`);
}

function readRectangle(tokens: Tokens, pipeline: AmberPipeline, grid: boolean): Action {
  if (pipeline.vertexData.size > (grid ? 0 : 1)) {
    tokens.fail(
      grid
        ? 'DRAW_GRID takes a pipeline with no VERTEX_DATA'
        : 'DRAW_RECT takes a pipeline with at most one VERTEX_DATA',
    );
  }
  const pair = (keyword: string, least: number): [number, number] => [
    tokens.labelled(keyword, least, COORDINATE),
    tokens.integer(`a second number after ${keyword}`, least, COORDINATE),
  ];
  const [[x, y], [width, height]] = [pair('POS', -COORDINATE), pair('SIZE', -COORDINATE)];
  return { kind: 'draw-rect', pipeline, rect: { x, y, width, height }, cells: grid ? pair('CELLS', 1) : undefined };
}

function readArray(tokens: Tokens, pipeline: AmberPipeline): Action {
  const [first] = pipeline.vertexData.values();
  if (!first) return tokens.fail(`DRAW_ARRAY needs VERTEX_DATA, and ${pipeline.name} has none`);
  tokens.keyword('AS');
  const topology = tokens.choice(TOPOLOGY_NAMES, 'a topology such as TRIANGLE_LIST');
  const range = { first: 0, count: 0, firstInstance: 0, instances: 1 };
  let [indexed, source] = [false, first.buffer];
  tokens.options({
    INDEXED: () => {
      [indexed, source] = [
        true,
        pipeline.indexData ?? tokens.fail(`INDEXED needs INDEX_DATA, and ${pipeline.name} has none`),
      ];
    },
    START_IDX: () => (range.first = tokens.integer('the START_IDX')),
    COUNT: () => (range.count = tokens.integer('the COUNT', 1)),
    START_INSTANCE: () => (range.firstInstance = tokens.integer('the START_INSTANCE')),
    INSTANCE_COUNT: () => (range.instances = tokens.integer('the INSTANCE_COUNT', 1)),
  });
  range.count ||= Math.max(0, source.count - range.first);
  if (range.first + range.count > source.count)
    tokens.fail(`the draw runs past the ${source.count} elements of ${source.name}`);
  return { kind: 'draw-array', pipeline, topology, indexed, range };
}

function parseRun({ tokens, pipelines }: AmberFile): Action {
  tokens.accept('TIMED_EXECUTION');
  const pipeline = pipelines.read();
  if (pipeline.kind === 'compute') {
    const count = (): number => tokens.integer('a count of workgroups');
    return { kind: 'dispatch', pipeline, groups: [count(), count(), count()] };
  }
  const form = tokens.choice(named('DRAW_RECT', 'DRAW_GRID', 'DRAW_ARRAY'));
  return form === 'DRAW_ARRAY' ? readArray(tokens, pipeline) : readRectangle(tokens, pipeline, form === 'DRAW_GRID');
}

/** The destination takes the source's size. */
function parseCopy({ tokens, buffers }: AmberFile): Action {
  const from = buffers.read();
  tokens.keyword('TO');
  const to = buffers.read();
  if (from === to) tokens.fail(`${from.name} cannot be copied to itself`);
  to.size = from.size;
  to.count = from.count;
  return { kind: 'copy', from, to };
}

const byte = ({ tokens }: AmberFile, what: string): number => tokens.integer(what, 0, 255);

export const COMMANDS: Choices<(file: AmberFile) => Action> = {
  CLEAR: (file) => ({ kind: 'clear', pipeline: readGraphics(file) }),
  CLEAR_COLOR: (file) => ({
    kind: 'set-clear',
    pipeline: readGraphics(file),
    values: {
      color: [
        byte(file, 'the R value'),
        byte(file, 'the G value'),
        byte(file, 'the B value'),
        byte(file, 'the A value'),
      ],
    },
  }),
  CLEAR_DEPTH: (file) => ({
    kind: 'set-clear',
    pipeline: readGraphics(file),
    values: { depth: file.tokens.float('a depth') },
  }),
  CLEAR_STENCIL: (file) => ({
    kind: 'set-clear',
    pipeline: readGraphics(file),
    values: { stencil: byte(file, 'a stencil value') },
  }),
  COPY: parseCopy,
  EXPECT: parseExpect,
  RUN: parseRun,
};

function readStep(file: AmberFile): Step {
  const parse = file.tokens.choice(COMMANDS);
  const { line } = file.tokens;
  const action = parse(file);
  file.tokens.endLine();
  return { ...action, line };
}

function addSteps({ tokens, steps }: AmberFile, body: readonly Step[], times: number, line: number): void {
  if (steps.length + body.length * times > MAX_COMMANDS)
    tokens.fail(`the file is past the limit of ${MAX_COMMANDS} commands`, line);
  for (let time = 0; time < times && body.length > 0; time++) for (const step of body) steps.push(step);
}

export function parseCommand(file: AmberFile): void {
  const step = readStep(file);
  addSteps(file, [step], 1, step.line);
}

export function parseRepeat(file: AmberFile): void {
  const { tokens } = file;
  const { line } = tokens;
  const times = tokens.integer('the count', 1);
  const body: Step[] = [];
  tokens.block('REPEAT', () => body.push(readStep(file)));
  addSteps(file, body, times, line);
}
