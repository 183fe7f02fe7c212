// What draws and dispatches share: shaders, constants and bindings.
import { messageOf, OtherBackend } from '../base/errors.js';
import { languageOf, parseShaderArgument } from '../compilers/language.js';
import { type CompilerUnderTest, DEFAULT_COMPILER } from '../compilers/under-test.js';
import type { Descriptor } from '../job/job.js';
import type { Backend } from '../job/runner.js';
import type { Bind, ScriptDispatch, ScriptProgram, ScriptShader } from '../prepare/script.js';
import { bufferContents } from './contents.js';
import type {
  DescriptorDefinition,
  DispatchDefinition,
  ProgramDefinition,
  SceneDefinition,
  ShaderDefinition,
} from './definition.js';
import { MAX_PUSH_CONSTANT_BYTES } from './limits.js';
import type { Place } from './place.js';
import { type SceneResources, tripleOf } from './resources.js';
import { placeOf } from './scene.js';

export interface StepContext {
  readonly scene: SceneDefinition;
  readonly resources: SceneResources;
  readonly backend: Backend;
  /** By each name that the scene uses. */
  readonly compilers: ReadonlyMap<string, CompilerUnderTest | undefined>;
  /** For a scene that we wrote and whose results we read ourselves: its shaders, by file name. */
  readonly generated?: ReadonlyMap<string, ScriptShader>;
}

/** What a shader takes from its step and its scene. */
type Inherited = Pick<ProgramDefinition, 'defines' | 'includePaths'>;

function shaderOf(
  given: string | ShaderDefinition,
  inherited: Inherited,
  resources: SceneResources,
  place: Place,
): ScriptShader {
  const {
    source,
    file: named,
    compiler: _,
    ...shader
  }: ShaderDefinition = typeof given === 'string' ? { file: given } : given;
  const defines = Object.fromEntries(
    Object.entries({ ...inherited.defines, ...shader.defines }).map(([name, value]) => [
      name,
      String(typeof value === 'boolean' ? Number(value) : (value ?? '')),
    ]),
  );
  const includePaths = [...(shader.includePaths ?? []), ...(inherited.includePaths ?? [])].map((folder) =>
    place.resolve(folder),
  );
  if (source !== undefined) {
    if (named === undefined && !shader.language) throw place.error('needs a language, or a file name to tell it by');
    const file = named === undefined ? placeOf(place.origin.file, place.line) : place.resolve(named);
    return {
      ...shader,
      file,
      content: source,
      defines,
      includePaths,
      language: shader.language ?? languageAt(file, place),
    };
  }
  if (named === undefined) throw place.error('needs a file or a source');
  const { file, entryPoint } = parseShaderArgument(place.resolve(named));
  resources.need(file, place);
  const language = shader.language ?? languageAt(file, place);
  return { entryPoint, ...shader, file, defines, includePaths, language };
}

const languageAt = (file: string, place: Place): ScriptShader['language'] => place.attempt(() => languageOf(file));

function descriptorOf(definition: DescriptorDefinition, resources: SceneResources, place: Place): Descriptor {
  const { buffer, image, sampler, offset = 0, dynamicOffset = 0, size, baseMipLevel } = definition;
  if (buffer !== undefined) {
    place.forbid(definition, ['image', 'sampler', 'baseMipLevel'], 'beside a buffer');
    const found = resources.buffer(buffer, place.at('buffer'));
    if (offset + dynamicOffset + (size ?? 1) > found.size) {
      throw place.error(`runs past the end of ${buffer}, which has ${found.size} bytes`);
    }
    const format = definition.format ?? found.definition.format;
    return { buffer: found.index, offset, size, dynamicOffset: definition.dynamicOffset, format };
  }
  if (image === undefined && sampler === undefined) throw place.error('needs a buffer, an image or a sampler');
  place.forbid(definition, ['offset', 'size', 'dynamicOffset', 'format'], 'without a buffer');
  if (image === undefined) place.forbid(definition, ['baseMipLevel'], 'without an image');
  return {
    image:
      image === undefined
        ? undefined
        : resources.level(image, { mipLevel: baseMipLevel }, place.at('image')).level.image,
    baseMipLevel,
    sampler: sampler === undefined ? undefined : resources.indexOf('sampler', sampler, place.at('sampler')),
  };
}

function bindsOf({ bind = [] }: ProgramDefinition, resources: SceneResources, place: Place): Bind[] {
  const seen = new Set<string>();
  return bind.map(({ set = 0, binding, stage, array, ...single }, index) => {
    const at = place.at('bind', index);
    if (array) at.forbid<string>(single, Object.keys(single), 'beside array');
    const descriptors = array
      ? array.map((each, element) => descriptorOf(each, resources, at.at('array', element)))
      : [descriptorOf(single, resources, at)];
    // Metal numbers buffers, textures and samplers apart, so one number may serve one of each.
    for (const kind of ['buffer', 'image', 'sampler'] as const) {
      if (descriptors[0]?.[kind] === undefined) continue;
      const key = `${set} ${binding} ${stage} ${kind}`;
      if (seen.has(key)) throw at.error(`set ${set}, binding ${binding} is bound twice`);
      seen.add(key);
    }
    return { set, binding, stage, descriptors };
  });
}

/** Finds each compiler that the scene names. A scene that names none loads nothing. */
export async function compilersOf(scene: SceneDefinition, top: Place): Promise<StepContext['compilers']> {
  const mentions: [string | undefined, Place][] = [[scene.compiler, top]];
  for (const [index, step] of scene.steps.entries()) {
    for (const kind of ['draw', 'dispatch'] as const) {
      const { compiler, shaders = [] } = step[kind] ?? {};
      const place = top.at('steps', index, kind);
      mentions.push([compiler, place]);
      for (const shader of Array.isArray(shaders) ? shaders : Object.values(shaders).flat()) {
        if (typeof shader === 'object') mentions.push([shader.compiler, place.at('shaders')]);
      }
    }
  }
  const compilers = new Map<string, CompilerUnderTest | undefined>();
  for (const [name, place] of mentions) {
    if (name === undefined || compilers.has(name)) continue;
    const { compilerNamed } = await import('./configuration.js');
    compilers.set(
      name,
      place.at('compiler').attempt(() => compilerNamed(name)),
    );
  }
  return compilers;
}

export function programOf(definition: ProgramDefinition, context: StepContext, place: Place): ScriptProgram {
  const { scene, resources, backend } = context;
  const { shaders, pushConstants } = definition;
  const [list, at] = Array.isArray(shaders)
    ? [shaders, place.at('shaders')]
    : [shaders[backend], place.at('shaders', backend)];
  if (Object.keys(shaders).length === 0) throw at.error('names no shaders');
  if (!list) throw new OtherBackend(`the scene has no shaders for ${backend}`);
  const defines = { ...scene.defines, ...definition.defines };
  const includePaths = [...(definition.includePaths ?? []), ...(scene.includePaths ?? [])];
  const pushed = pushConstants && bufferContents(pushConstants, place.at('pushConstants'), resources.useFile);
  if (pushed && pushed.size > MAX_PUSH_CONSTANT_BYTES) {
    throw place.at('pushConstants').error(`they are past the limit of ${MAX_PUSH_CONSTANT_BYTES} bytes`);
  }
  return {
    shaders: list.map((given, index) => {
      const generated = context.generated?.get(typeof given === 'string' ? given : (given.file ?? ''));
      const shader = generated ?? shaderOf(given, { defines, includePaths }, resources, at.at(index));
      const name = (typeof given === 'string' ? undefined : given.compiler) ?? definition.compiler ?? scene.compiler;
      if (name === DEFAULT_COMPILER) return { ...shader, pinned: true };
      return name === undefined ? shader : { ...shader, compiler: context.compilers.get(name) };
    }),
    bind: bindsOf(definition, resources, place),
    constants: { ...scene.constants, ...definition.constants },
    pushConstants: pushed && Buffer.concat([pushed.data ?? new Uint8Array()], pushed.size),
  };
}

export function rejectionOf({ rejected }: ProgramDefinition, backend: Backend, place: Place): RegExp | undefined {
  const source = typeof rejected === 'object' ? rejected[backend] : rejected;
  if (source === undefined) return undefined;
  let pattern: RegExp;
  try {
    pattern = new RegExp(source, 'i');
  } catch (error) {
    throw place.at('rejected').error(messageOf(error));
  }
  if (!pattern.test('')) return pattern;
  throw place
    .at('rejected')
    .error(`/${source}/ matches the empty string, so it says nothing about the refusal's words`);
}

export function dispatchOf(definition: DispatchDefinition, context: StepContext, place: Place): ScriptDispatch {
  const { groups, workgroupSize, threadgroupMemory } = definition;
  return {
    kind: 'dispatch',
    ...programOf(definition, context, place),
    groups: tripleOf(groups),
    workgroupSize: workgroupSize && tripleOf(workgroupSize),
    threadgroupMemory,
  };
}
