// `legalize --emit`: the repaired pipeline in another language, drawing the same picture there.

import { groupBy } from '../base/collections.js';
import { required, Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { LANGUAGE_TRAITS, STAGE_EXTENSIONS } from '../compilers/language.js';
import { DIALECT_TRAITS, isSpirv } from '../dialects/dialects.js';
import { readModule } from '../dialects/read.js';
import type { Dialect, EntryPoint, PipelineStage, Stage } from '../interface/module.js';
import type { Change } from '../legalize/changes.js';
import { legalizePipeline } from '../legalize/legalize.js';
import { type ShaderInputOverrides, shaderInputOverrides } from '../legalize/overrides.js';
import { refuseAny } from '../legalize/refusal.js';
import { constantValues } from '../prepare/constants.js';
import { clipYOf, type LoadedStage } from '../prepare/load.js';
import type { Constants } from '../prepare/script.js';
import { HOMES, targetFor } from '../targets/targets.js';
import type { Emitted } from '../translate/emit/emitted.js';
import { emitMsl } from '../translate/emit/msl.js';
import { recordNames } from '../translate/emit/record-names.js';
import { emitWgsl } from '../translate/emit/wgsl.js';
import { WgslBindings } from '../translate/emit/wgsl-bindings.js';
import type { StageShader } from '../translate/layout.js';
import { sharedModesOf } from '../translate/msl/tessellation.js';
import { toSpirv } from '../translate/translate.js';
import { bytesOf, type LegalizedFile, stemOf } from './outputs.js';

export type EmitLanguage = 'wgsl' | 'msl' | 'spirv' | 'glsl';

export interface EmitRequest {
  readonly language: EmitLanguage;
  readonly constants: Constants;
  readonly compilers: Compilers;
}

interface Output extends Emitted {
  readonly file: string;
  readonly name: string;
}

/** What the translation of one file must know of the whole pipeline. */
interface Setting {
  readonly stages: readonly StageShader[];
  /** The stage whose position has its Y negated, if any. A vertex stage has that done already. */
  readonly flipped: Stage | undefined;
  readonly overrides: readonly ShaderInputOverrides[];
  readonly bindings: WgslBindings;
  readonly compilers: Compilers;
}

/** `group` are the stages that come from `file`. */
type Translator = (file: string, group: readonly StageShader[], setting: Setting) => Promise<Output[]>;

const flipFlags = (stage: Stage, { flipped }: Setting): string[] =>
  stage === flipped && stage !== 'vertex' ? ['--flip-vert-y'] : [];

/** A GLSL file holds one entry point, so a file of several becomes several. */
const asGlsl: Translator = (file, group, setting) =>
  Promise.all(
    group.map(async (shader) => {
      const { name, stage } = shader.entryPoint;
      const flags = ['--version', '450', ...flipFlags(stage, setting)];
      const words = await toSpirv(shader, setting.compilers);
      const code = await setting.compilers.spirvCross(words, { to: 'glsl', entryPoint: name, stage, flags }, file);
      const extension = STAGE_EXTENSIONS[stage];
      const stem = stemOf(file).replace(new RegExp(`\\.${extension}$`, 'i'), '');
      return { file, code, notes: [], name: `${stem}${group.length > 1 ? `.${name}` : ''}.${extension}.glsl` };
    }),
  );

const asSpirv: Translator = async (file, group, { compilers }) => {
  const distinct = [...new Map(group.map((stage) => [stage.module, stage])).values()];
  const modules = await Promise.all(distinct.map((stage) => toSpirv(stage, compilers)));
  return [{ file, name: `${stemOf(file)}.spv`, code: await compilers.link(modules, file), notes: [] }];
};

/** The file's text, if it is in that dialect already. */
function asItIs([first]: readonly StageShader[], dialect: Dialect): Emitted | undefined {
  return first?.module.dialect === dialect ? { code: first.module.code, notes: [] } : undefined;
}

const asWgsl: Translator = async (file, group, { bindings, compilers }) => {
  const emitted = asItIs(group, 'wgsl') ?? (await emitWgsl(group, bindings, compilers));
  return [{ ...emitted, file, name: `${stemOf(file)}.wgsl` }];
};

const asMsl: Translator = async (file, group, setting) => {
  const entryPoints = setting.stages.map(({ entryPoint }) => entryPoint);
  const tessellates = entryPoints.some(({ stage }) => stage.startsWith('tessellation'));
  const flagsFor = (stage: Stage): string[] => [
    ...setting.overrides.filter((each) => each.stage === stage).flatMap((each) => each.arguments),
    ...flipFlags(stage, setting),
  ];
  const emitted =
    asItIs(group, 'msl') ??
    (await emitMsl(
      group,
      { tessellates, modes: sharedModesOf(setting.stages), names: recordNames(entryPoints), flagsFor },
      setting.compilers,
    ));
  return [{ ...emitted, file, name: `${stemOf(file)}.metal` }];
};

const TRANSLATORS: Readonly<Record<EmitLanguage, Translator>> = {
  wgsl: asWgsl,
  msl: asMsl,
  spirv: asSpirv,
  glsl: asGlsl,
};

/** The translations number every resource afresh, and know only those that a job can bind. */
function refuseUnbindable({ file, unbindable = [], capabilities = [] }: EntryPoint, to: Dialect): void {
  const [feature] = [...unbindable, ...(capabilities.includes('UntypedPointersKHR') ? ['untyped pointers'] : [])];
  if (feature) throw new Unsupported(`${file} uses ${feature}, which is not translated to ${to.toUpperCase()}`);
}

/** The translator's output is read back, checked, and lined up where it is tessellation that passes through buffers. */
async function verified(outputs: readonly Output[], dialect: Dialect): Promise<Output[]> {
  const modules = await Promise.all(outputs.map(({ code, name }) => readModule({ dialect, code }, name)));
  const stages = modules.flatMap((module) => module.entryPoints.map((entryPoint) => ({ module, entryPoint })));
  const legal = await legalizePipeline(stages, HOMES[dialect].name);
  return outputs.map((output, index) => {
    const module = required(modules[index], 'a translation');
    return { ...output, code: legal.modules.get(module)?.code ?? output.code };
  });
}

/** What a translator would refuse or get wrong is a LegalizeError that names it. */
export async function emit(
  loaded: readonly LoadedStage[],
  legal: readonly PipelineStage[],
  { language, constants, compilers }: EmitRequest,
): Promise<{ files: LegalizedFile[]; changes: Change[] }> {
  const { dialect, clipY } = LANGUAGE_TRAITS[language];
  const staysSpirv = language === 'spirv' && legal.some(({ module }) => isSpirv(module));
  const last = legal.findLast(({ entryPoint }) => !['fragment', 'compute'].includes(entryPoint.stage))?.entryPoint;
  const flipped = !staysSpirv && clipYOf(loaded) !== clipY ? last : undefined;
  const ready = await legalizePipeline(legal, targetFor(legal, HOMES[dialect]).name, {
    flipY: flipped?.stage === 'vertex',
  });
  const stages = ready.stages.map(
    (stage): StageShader => ({ ...stage, constants: constantValues(stage.module, constants) }),
  );
  const entryPoints = stages.map(({ entryPoint }) => entryPoint);
  const bindings = new WgslBindings(
    entryPoints,
    entryPoints.filter((each) => each.dialect === dialect),
  );
  const setting = {
    stages,
    bindings,
    flipped: flipped?.stage,
    overrides: shaderInputOverrides(ready.plans),
    compilers,
  };
  const written: Output[] = [];
  for (const [file, group] of groupBy(stages, ({ module }) => module.file)) {
    try {
      for (const { entryPoint } of group) if (entryPoint.dialect !== dialect) refuseUnbindable(entryPoint, dialect);
      written.push(...(await TRANSLATORS[language](file, group, setting)));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      const remedy = `leave out --emit ${language}`;
      refuseAny(
        [{ code: 'refused', message: error.message, labels: [{ file, text: '' }], remedy }],
        HOMES[dialect].name,
      );
    }
  }
  const outputs = DIALECT_TRAITS[dialect].io === 'parameters' ? await verified(written, dialect) : written;
  const description = 'the Y of the position is negated, so that the picture stays the same way up';
  return {
    files: outputs.map(({ file, name, code }) => ({ file, name, content: bytesOf(code) })),
    changes: [
      ...ready.changes,
      ...(flipped ? [{ file: flipped.file, stage: flipped.stage, description }] : []),
      ...outputs.flatMap(({ file, notes }) => notes.map((description) => ({ file, stage: null, description }))),
    ],
  };
}
