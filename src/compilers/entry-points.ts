// HLSL and Slang compilers must be told each entry point and its stage. This reads them from the declarations.
import type { Stage } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import { withoutComments } from './includes.js';
import { stageOf } from './language.js';
import type { ShaderSource } from './source.js';

export interface Entry {
  readonly name: string;
  readonly stage: Stage;
}

/** As in `[shader("...")]` and `slangc -stage`. */
export const HLSL_STAGES: Readonly<Record<Stage, string>> = {
  task: 'amplification',
  mesh: 'mesh',
  vertex: 'vertex',
  'tessellation-control': 'hull',
  'tessellation-evaluation': 'domain',
  geometry: 'geometry',
  fragment: 'fragment',
  compute: 'compute',
};

const PROFILE_PREFIXES: Readonly<Record<Stage, string>> = {
  task: 'as',
  mesh: 'ms',
  vertex: 'vs',
  'tessellation-control': 'hs',
  'tessellation-evaluation': 'ds',
  geometry: 'gs',
  fragment: 'ps',
  compute: 'cs',
};

/** Such as `vs_6_0`, for a shader model such as `6_0`. Mesh shading came with 6.5. */
export function profileOf(stage: Stage, shaderModel: string): string {
  const isTooOld =
    (stage === 'task' || stage === 'mesh') && shaderModel.localeCompare('6_5', 'en', { numeric: true }) < 0;
  return `${PROFILE_PREFIXES[stage]}_${isTooOld ? '6_5' : shaderModel}`;
}

const STAGES_BY_NAME = new Map<string, Stage>([
  ...Object.entries(HLSL_STAGES).map(([stage, name]): [string, Stage] => [name, stage as Stage]),
  ['pixel', 'fragment'],
  ['task', 'task'],
]);

/** In order: a mesh shader also has `numthreads`, and a hull shader also has `domain`. */
const STAGE_ATTRIBUTES: readonly (readonly [RegExp, Stage])[] = [
  [/\b(patchconstantfunc|outputcontrolpoints)\s*\(/i, 'tessellation-control'],
  [/\bdomain\s*\(/i, 'tessellation-evaluation'],
  [/\bmaxvertexcount\s*\(/i, 'geometry'],
  [/\boutputtopology\s*\(/i, 'mesh'],
  [/\bnumthreads\s*\(/i, 'compute'],
  [/\bearlydepthstencil\b/i, 'fragment'],
];

interface Definition {
  readonly name: string;
  readonly attributes: string;
  /** The return type and its semantic. */
  readonly result: string;
  readonly parameters: readonly string[];
  readonly body: string;
}

/** The text of each outermost pair of brackets, and the text before it. */
function* groupsOf(code: string, brackets: RegExp): Generator<[before: string, inside: string]> {
  let [depth, from, open] = [0, 0, 0];
  for (const { 0: bracket, index } of code.matchAll(brackets)) {
    if ('{[('.includes(bracket)) {
      if (depth++ === 0) open = index;
    } else if (depth > 0 && --depth === 0) {
      yield [code.slice(from, open), code.slice(open + 1, index)];
      from = index + 1;
    }
  }
  // One that is never closed still counts, so that the compiler gets to say what is wrong.
  if (depth > 0) yield [code.slice(from, open), code.slice(open + 1)];
}

function readDeclarations(text: string): { functions: Definition[]; structs: Map<string, string> } {
  const code = withoutComments(text).replace(/^[ \t]*#.*(?:(?<=\\)\r?\n.*)*/gm, '');
  const functions: Definition[] = [];
  const structs = new Map<string, string>();
  for (const [, body = '', name = ''] of code.matchAll(/\btypedef\s+struct\b[\w\s]*\{([^{}]*)\}\s*(\w+)/g))
    structs.set(name, body);
  for (const [before, body] of groupsOf(code, /[{}]/g)) {
    const head = before.slice(before.lastIndexOf(';') + 1);
    const groups = [...groupsOf(`${head}[]`, /[[\]]/g)];
    const bare = groups.map(([outside]) => outside).join(' ');
    const struct = /\bstruct\s+(\w+)(?:\s*:\s*(\w+))?/.exec(bare);
    if (struct) structs.set(struct[1] ?? '', `${struct[2] ?? ''} ${body}`);
    const [[start, list] = ['', '']] = groupsOf(bare, /[()]/g);
    const words = start.trim().split(/\s+/);
    const name = words.pop() ?? '';
    if (struct || words.length === 0 || !/^\w+$/.test(name) || start.includes(':')) continue;
    functions.push({
      name,
      attributes: groups.map(([, inside]) => inside).join(' '),
      result: `${words.join(' ')} ${bare.slice(bare.lastIndexOf(')') + 1)}`,
      parameters: list.replace(/<[^<>]*>/g, (types) => types.replaceAll(',', ' ')).split(','),
      body,
    });
  }
  return { functions, structs };
}

function declaredStage({ attributes, body }: Definition): Stage | undefined {
  const named = /\bshader\s*\(\s*"(\w+)"/i.exec(attributes)?.[1];
  if (named) return STAGES_BY_NAME.get(named.toLowerCase());
  const stage = STAGE_ATTRIBUTES.find(([pattern]) => pattern.test(attributes))?.[1];
  return stage === 'compute' && /\bDispatchMesh\s*\(/.test(body) ? 'task' : stage;
}

/** In capitals, those of the structs that it names included. */
function semanticsIn(declaration: string, structs: ReadonlyMap<string, string>): string[] {
  const texts = new Set([declaration]);
  for (const text of texts) for (const word of text.match(/\w+/g) ?? []) texts.add(structs.get(word) ?? declaration);
  const semantics = [...texts].join(';').matchAll(/(?<!:):\s*([A-Za-z_]\w*)/g);
  return Array.from(semantics, ([, name = '']) => name.toUpperCase());
}

function impliedStage({ result, parameters }: Definition, structs: ReadonlyMap<string, string>): Stage | undefined {
  const isOutput = (parameter: string): boolean => /\b(in)?out\b/.test(parameter);
  const outputs = semanticsIn([result, ...parameters.filter(isOutput)].join(';'), structs).join(' ');
  const inputs = semanticsIn(parameters.filter((parameter) => !isOutput(parameter)).join(';'), structs).join(' ');
  if (/\bSV_(TARGET|DEPTH|COVERAGE|STENCILREF)/.test(outputs)) return 'fragment';
  if (/\bSV_(INSIDE)?TESSFACTOR/.test(outputs)) return undefined;
  if (/\bSV_POSITION/.test(outputs) || /\bSV_(VULKAN)?(VERTEX|INSTANCE)ID/.test(inputs)) return 'vertex';
  // COLOR alone is Direct3D 9's name for a target.
  if (/^(COLOR\d* ?)+$/.test(outputs) || /\bSV_(POSITION|ISFRONTFACE|SAMPLEINDEX)/.test(inputs)) return 'fragment';
  // Ahead of tessellation, a vertex shader writes no position.
  return inputs && outputs ? 'vertex' : undefined;
}

/** The entry points that `source` asks for, in the order of `text`. */
export function findEntries(text: string, source: ShaderSource): Entry[] {
  const { functions, structs } = readDeclarations(text);
  const wanted = source.stage ?? stageOf(source.file);
  const refuse = (reason: string): never => {
    throw new ShaderError('no-entry-point', reason, source.file);
  };
  const hint = 'name the stage in the file\'s name, as in a.vert.hlsl, or by an attribute, as in [shader("vertex")]';

  const { entryPoint: name } = source;
  if (name !== undefined) {
    // glslang would compile an entry point that does not exist into an empty shader.
    const found = functions.find((each) => each.name === name) ?? refuse(`it defines no function named ${name}`);
    const stage = source.stage ?? declaredStage(found) ?? wanted ?? impliedStage(found, structs);
    return [{ name, stage: stage ?? refuse(`cannot tell the stage of ${name}: ${hint}`) }];
  }

  const called = new Set(functions.flatMap(({ body }) => body.match(/\b\w+(?=\s*\()/g) ?? []));
  const takesPlainData = ({ parameters }: Definition): boolean =>
    parameters.some((each) => !/^\s*(void\s*)?$|\buniform\b/.test(each) && semanticsIn(each, structs).length === 0);
  const entries = new Map<string, Stage>();
  const marked = functions.some(({ attributes }) => /\bshader\s*\(/i.test(attributes));
  for (const each of functions) {
    const isHelper = marked || called.has(each.name) || takesPlainData(each);
    const implied = each.name === 'main' ? wanted : undefined;
    const stage = declaredStage(each) ?? implied ?? (isHelper ? undefined : impliedStage(each, structs));
    if (stage && stage === (wanted ?? stage)) entries.set(each.name, stage);
  }
  if (wanted && entries.has('main')) return [{ name: 'main', stage: wanted }];
  if (entries.size > 0) return Array.from(entries, ([name, stage]) => ({ name, stage }));

  const [only, ...others] = functions.filter((each) => !called.has(each.name));
  const stage = only && others.length === 0 && !declaredStage(only) && (wanted ?? impliedStage(only, structs));
  if (only && stage) return [{ name: only.name, stage }];
  return refuse(
    wanted ? `found no ${wanted} entry point: name one, as in file:entry` : `found no entry point: ${hint}`,
  );
}
