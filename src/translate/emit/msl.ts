// SPIR-V as an MSL file: translated as it is for Metal, or, around tessellation, in MoltenVK's form.

import type { Compilers } from '../../compilers/compilers.js';
import { STAGE_EXTENSIONS } from '../../compilers/language.js';
import { isSpirv } from '../../dialects/dialects.js';
import { tokenize } from '../../dialects/msl/tokens.js';
import type { ExecutionModeUse } from '../../dialects/spirv/module.js';
import { createNamer, wordsOf } from '../../dialects/text/names.js';
import type { Stage, Variable } from '../../interface/module.js';
import { openLayout, type StageShader } from '../layout.js';
import { tablesOf } from '../msl/tables.js';
import { TESSELLATION_FLAGS } from '../msl/tessellation.js';
import { spirvAsMsl } from '../msl/translate.js';
import { toSpirv, translate } from '../translate.js';
import { describeOrigin, type Emitted } from './emitted.js';
import { renamed } from './record-names.js';

export interface MslSetting {
  readonly tessellates: boolean;
  /** The execution modes that both tessellation stages need. */
  readonly modes: readonly ExecutionModeUse[];
  /** New names for varyings that pass through records. */
  readonly names: ReadonlyMap<Variable, string>;
  /** Further SPIRV-Cross arguments for a mesh stage or one around tessellation. */
  flagsFor(stage: Stage): readonly string[];
}

async function emitStage(
  shader: StageShader,
  setting: MslSetting,
  compilers: Compilers,
): Promise<{ text: string; notes: string[] }> {
  const { module, entryPoint } = shader;
  const { stage, name, file } = entryPoint;
  const own = setting.tessellates && TESSELLATION_FLAGS[stage];
  if (own) {
    const words = isSpirv(module)
      ? renamed(module.code, shader, setting.names, setting.modes)
      : await toSpirv(shader, compilers);
    const flags = [
      '--msl-version',
      '20400',
      '--rename-entry-point',
      name,
      'main0',
      STAGE_EXTENSIONS[stage],
      ...own,
      ...setting.flagsFor(stage),
    ];
    return {
      text: await compilers.spirvCross(words, { to: 'msl', entryPoint: 'main0', stage, flags }, file),
      notes: [],
    };
  }
  const layout = openLayout(entryPoint);
  // SPIRV-Cross negates the Y of a mesh's positions, which the plan cannot.
  const { code, bindingMap = [] } =
    stage === 'mesh'
      ? await spirvAsMsl(await toSpirv(shader, compilers), shader, layout, compilers, {
          flags: setting.flagsFor(stage),
        })
      : await translate(shader, 'msl', layout, compilers);
  const notes = bindingMap.map(({ kind, binding, origin }) => {
    const indices = tablesOf(kind).map((table) => `[[${table}(${binding})]]`);
    return `${describeOrigin(origin, entryPoint)}: now ${indices.join(' and ')} in the ${stage} stage`;
  });
  return { text: String(code), notes };
}

/** SPIRV-Cross ends each directive group and each top-level declaration with an empty line. */
function declarationsOf(text: string): string[] {
  const starts = [0];
  let depth = 0;
  let end = 0;
  for (const token of tokenize({ file: 'the translation', text })) {
    if (depth === 0 && end > 0 && text.slice(end, token.start).includes('\n\n')) starts.push(end);
    depth += Number(token.text === '{') - Number(token.text === '}');
    end = token.end;
  }
  return starts.map((start, index) => text.slice(start, starts[index + 1]).trim());
}

/** The name that a top-level struct, constant or function of the shader's own declares. */
const DECLARED =
  /^(?:struct (\w+)|constant [^=(]*?(\w+)(?: \[\[[^=]*\]\])? [=;]|static inline [^\n]*\n[^(\n]*?(\w+)\()/gm;

/** SPIRV-Cross writes one entry point at a time, so in a file of several each gets its name as a prefix. */
export async function emitMsl(
  stages: readonly StageShader[],
  setting: MslSetting,
  compilers: Compilers,
): Promise<Emitted> {
  const parts = await Promise.all(stages.map((stage) => emitStage(stage, setting, compilers)));
  const fresh = createNamer(wordsOf(parts.map(({ text }) => text).join('\n')));
  const texts = parts.map(({ text }, index) => {
    const { name = 'main', stage } = stages[index]?.entryPoint ?? {};
    const alone = stages.length === 1;
    const plain = /^[A-Za-z]\w*$/.test(name) && !/^(main|main0|vertex|fragment|kernel|compute)$/.test(name);
    if (alone && !plain) return text;
    const entry = fresh(plain ? name : `${stage?.replace('-', '_')}_main`);
    const declared = Array.from(text.matchAll(DECLARED), (match) => match.slice(1).find(Boolean) ?? '');
    const own = declared.filter((word) => word.startsWith('main0_') || !(alone || word.startsWith('spv')));
    const names = new Map(own.map((word) => [word, fresh(`${entry}_${word.replace(/^(main0)?_/, '')}`)]));
    names.set('main0', entry);
    return text.replace(/(?<![\w.]|::|\[\[)[A-Za-z_]\w*/g, (word) => names.get(word) ?? word);
  });
  return {
    code: `${[...new Set(texts.flatMap(declarationsOf))].join('\n\n')}\n`,
    notes: parts.flatMap(({ notes }) => notes),
  };
}
