// SHADER and VIRTUAL_FILE, and how a pipeline attaches a shader.
import { dirname, resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { encodeValues, scalarLayout, viewOf } from '../compare/fields.js';
import { OPTIMIZER_PASS, type ShaderSource } from '../compilers/source.js';
import { versionsOf } from '../compilers/target-environment.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Stage } from '../interface/module.js';
import { withFile } from './buffers.js';
import type { AmberFile, AmberPipeline, Attached } from './model.js';
import { type Choices, named, type Tokens } from './tokens.js';
import { readValue } from './values.js';

const DEFAULT_ENVIRONMENT = 'spv1.0';
const RAY_TRACING_STAGES = ['ray_generation', 'any_hit', 'closest_hit', 'miss', 'intersection', 'callable'];

const STAGE_NAMES: Choices<Stage> = {
  ...named('vertex', 'fragment', 'geometry', 'compute'),
  tessellation_control: 'tessellation-control',
  tessellation_evaluation: 'tessellation-evaluation',
};

const LANGUAGES = {
  GLSL: 'glsl',
  HLSL: 'hlsl',
  'SPIRV-ASM': 'spirv-assembly',
  'SPIRV-HEX': 'hex',
  'SPIRV-BIN': 'spirv',
} as const;

/** Assembly, so that a file with no GLSL needs no GLSL compiler. */
const PASSTHROUGH = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %position %gl_Position
OpName %position "position"
OpDecorate %position Location 0
OpDecorate %gl_Position BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%in = OpTypePointer Input %vec4
%out = OpTypePointer Output %vec4
%position = OpVariable %in Input
%gl_Position = OpVariable %out Output
%main = OpFunction %void None %signature
%start = OpLabel
%value = OpLoad %vec4 %position
OpStore %gl_Position %value
OpReturn
OpFunctionEnd
`;

const virtualPath = (tokens: Tokens): string =>
  resolve(dirname(tokens.file), tokens.name('a path').replaceAll('\\', '/'));

export function parseVirtualFile({ tokens, virtualFiles }: AmberFile): void {
  const path = virtualPath(tokens);
  if (virtualFiles.has(path)) tokens.fail('there is already a virtual file with this path');
  virtualFiles.set(path, tokens.source('VIRTUAL_FILE').text);
}

function readEnvironment(tokens: Tokens): string {
  if (!tokens.accept('TARGET_ENV')) return DEFAULT_ENVIRONMENT;
  const environment = tokens.name('a target environment');
  try {
    versionsOf(environment);
  } catch (error) {
    tokens.fail(messageOf(error));
  }
  return environment;
}

function decodeHex(tokens: Tokens, text: string, line: number): Uint8Array {
  const parse = (word: string): number =>
    /^(0x)?[\da-f]{1,2}$/i.test(word)
      ? Number.parseInt(word, 16)
      : tokens.fail(`SPIRV-HEX holds bytes, not "${word.slice(0, 20)}"`, line);
  return Uint8Array.from(text.match(/\S+/g) ?? [], parse);
}

function readSource(
  amber: AmberFile,
  name: string,
  binary: boolean,
): Pick<ShaderSource, 'file' | 'content' | 'firstLine'> {
  const { tokens, virtualFiles } = amber;
  if (tokens.accept('FILE')) {
    const source = withFile(amber, (file) => ({ file, content: readBytes(file, MAX_SHADER_BYTES) }));
    tokens.endLine();
    return source;
  }
  if (binary) tokens.fail('SPIRV-BIN needs a FILE');
  if (tokens.accept('VIRTUAL_FILE')) {
    const file = virtualPath(tokens);
    const text = virtualFiles.get(file) ?? tokens.fail('no virtual file with this path has been declared');
    tokens.endLine();
    return { file, content: text };
  }
  const { text, firstLine } = tokens.source(`SHADER ${name}`);
  if (!text.trim()) tokens.fail(`the shader ${name} is empty`, firstLine - 1);
  return { file: tokens.file, content: text, firstLine };
}

function readStage(tokens: Tokens): Stage {
  if (tokens.at(...RAY_TRACING_STAGES)) tokens.unsupported('ray tracing');
  return tokens.choice(STAGE_NAMES);
}

export function parseShader(file: AmberFile): void {
  const { tokens, shaders, virtualFiles } = file;
  const { line } = tokens;
  const stage = tokens.accept('multi') ? undefined : readStage(tokens);
  const name = shaders.fresh();
  if (tokens.at('OPENCL-C')) tokens.unsupported('OpenCL C');
  if (tokens.accept('PASSTHROUGH')) {
    if (stage !== 'vertex') tokens.fail('only a vertex shader can be PASSTHROUGH');
    const source = {
      file: tokens.file,
      content: PASSTHROUGH,
      language: 'spirv-assembly',
      targetEnvironment: DEFAULT_ENVIRONMENT,
    } as const;
    shaders.add(name, { name, stage, source });
    tokens.endLine();
    return;
  }
  const language = tokens.choice(LANGUAGES);
  if (!stage && (language === 'glsl' || language === 'hlsl')) tokens.fail('a multi shader must be SPIR-V');
  const targetEnvironment = readEnvironment(tokens);
  const found = readSource(file, name, language === 'spirv');
  const { content = '' } = found;
  const source: ShaderSource =
    language === 'hex'
      ? {
          file: found.file,
          language: 'spirv',
          content: decodeHex(tokens, typeof content === 'string' ? content : decodeText(content), line),
        }
      : { ...found, language, targetEnvironment, virtualFiles };
  shaders.add(name, { name, stage, source });
}

function readConstant(tokens: Tokens): [number, { bits: number }] {
  const id = tokens.integer("the constant's id");
  tokens.keyword('AS');
  const scalar = tokens.choice({ uint32: 'u32', int32: 'i32', float: 'f32' } as const);
  const layout = scalarLayout(scalar);
  return [id, { bits: viewOf(encodeValues(layout, [readValue(tokens, layout, 0)])).getUint32(0, true) }];
}

/** A shader takes the place of the stage's earlier one, and keeps what was set on that. */
export function parseAttach({ tokens, shaders }: AmberFile, pipeline: AmberPipeline): void {
  const shader = shaders.read();
  const stage = tokens.accept('TYPE')
    ? readStage(tokens)
    : (shader.stage ?? tokens.fail(`the multi shader ${shader.name} needs a TYPE`));
  if (shader.stage && stage !== shader.stage) tokens.fail(`${shader.name} is a ${shader.stage} shader`);
  if ((stage === 'compute') !== (pipeline.kind === 'compute'))
    tokens.fail(`a ${pipeline.kind} pipeline takes no ${stage} shader`);
  const earlier = pipeline.shaders.get(stage);
  const entryPoint = tokens.accept('ENTRY_POINT')
    ? tokens.name("an entry point's name")
    : (earlier?.entryPoint ?? 'main');
  const constants = new Map<number, { bits: number }>();
  tokens.options({ SPECIALIZE: () => constants.set(...readConstant(tokens)) });
  const attached = {
    ...earlier,
    shader,
    entryPoint,
    constants: { ...earlier?.constants, ...Object.fromEntries(constants) },
  };
  pipeline.shaders = new Map(pipeline.shaders).set(stage, attached);
}

/** Reads the name of an attached shader, then applies what `read` gives to each stage that has it. */
function amend(
  { tokens, shaders }: AmberFile,
  pipeline: AmberPipeline,
  read: (attached: Attached) => Partial<Attached>,
): void {
  const shader = shaders.read();
  const stages = [...pipeline.shaders].filter(([, attached]) => attached.shader === shader);
  const fields = read(stages[0]?.[1] ?? tokens.fail(`${shader.name} is not attached to ${pipeline.name}`));
  pipeline.shaders = new Map([
    ...pipeline.shaders,
    ...stages.map(([stage, attached]) => [stage, { ...attached, ...fields }] as const),
  ]);
}

export function parseOptimization(file: AmberFile, pipeline: AmberPipeline): void {
  const { tokens } = file;
  amend(file, pipeline, () => {
    const optimizerPasses: string[] = [];
    tokens.block('SHADER_OPTIMIZATION', () => {
      const token = tokens.next();
      if (!OPTIMIZER_PASS.test(token.text)) tokens.expected('a pass of spirv-opt, such as --merge-return', token);
      optimizerPasses.push(token.text);
    });
    return { optimizerPasses };
  });
}

function readSubgroupSize(tokens: Tokens): number | 'min' | 'max' {
  if (!tokens.atNumber) return tokens.choice({ MIN: 'min', MAX: 'max' } as const, 'a size, MIN or MAX');
  const size = tokens.integer('a subgroup size', 1, 128);
  return Number.isInteger(Math.log2(size)) ? size : tokens.fail(`a subgroup size is a power of two, not ${size}`);
}

export function parseSubgroup(file: AmberFile, pipeline: AmberPipeline): void {
  const { tokens } = file;
  amend(file, pipeline, (attached) => {
    const subgroup = { ...attached.subgroup };
    tokens.settings('SUBGROUP', {
      FULLY_POPULATED: () => (subgroup.full = tokens.onOrOff()),
      VARYING_SIZE: () => (subgroup.varying = tokens.onOrOff()),
      REQUIRED_SIZE: () => (subgroup.size = readSubgroupSize(tokens)),
    });
    return { subgroup };
  });
}
