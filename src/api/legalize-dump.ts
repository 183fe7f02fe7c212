// `legalize` on MoltenVK's dumps. Pipelines share modules and may need different repairs, so each gets a folder.
import { basename } from 'node:path';
import { UserError } from '../base/errors.js';
import { readBytes } from '../base/files.js';
import { type Capture, unknownOfMsl } from '../captures/capture.js';
import { checkCapture } from '../captures/check.js';
import { LIST_FILE } from '../captures/moltenvk/files.js';
import type { Sources } from '../captures/sources.js';
import { isError } from '../interface/diagnostic.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { LoadedStage } from '../prepare/load.js';
import { forEachCapture, resultOf } from './captures.js';
import { type LegalizeOptions, type LegalizeResult, merged, NOTHING } from './legalize-result.js';
import type { LegalizedFile } from './outputs.js';

type Repair = (stages: readonly LoadedStage[]) => Promise<LegalizeResult>;

/** With its list and its SPIR-V, a pipeline's folder is a dump again. */
function companionsOf({ files }: Capture, withSpirv: boolean): LegalizedFile[] {
  return files
    .filter((file) => LIST_FILE.test(file) || (withSpirv && /\.spv$/i.test(file)))
    .map((file) => ({ file, name: basename(file), content: readBytes(file, MAX_SHADER_BYTES) }));
}

/** For Metal it repairs the MSL, and for any other target the SPIR-V. */
export async function legalizeDumps(
  sources: Sources,
  options: LegalizeOptions,
  repair: Repair,
): Promise<LegalizeResult> {
  const [other] = [...sources.named.map(({ file }) => file), ...sources.found, ...sources.scenes, ...sources.archives];
  if (other !== undefined)
    throw new UserError(`legalize takes one pipeline's shaders or a MoltenVK dump, and ${other} is no part of a dump`);
  const repairsMsl = options.target === 'metal' && options.emit === undefined;
  const parts: LegalizeResult[] = [];
  const pipelines: NonNullable<LegalizeResult['pipelines']>[number][] = [];
  await forEachCapture(sources, { ...options, backend: 'metal' }, async (capture) => {
    const { name, conversions } = capture;
    const inPipeline = <T>(items: readonly T[]): T[] => items.map((item) => ({ ...item, pipeline: name }));
    const failed = repairsMsl && conversions?.some(({ status }) => status === 'failed');
    const unknown = failed ? undefined : repairsMsl && conversions ? unknownOfMsl(conversions) : capture.unknown;
    if (unknown) return void pipelines.push(resultOf({ ...capture, unknown }, 'unknown', unknown.reason));
    const stages = repairsMsl ? (conversions ?? []).flatMap(({ msl }) => msl ?? []) : capture.stages;
    const result = failed ? undefined : await repair(stages);
    if (!result?.ok) {
      // The checker also says what the application can change.
      const blamed = repairsMsl ? (await checkCapture(capture, 'metal')).diagnostics.filter(isError) : [];
      const refusals = result?.diagnostics.filter(({ message }) => !blamed.some((each) => each.message === message));
      parts.push({ ...NOTHING, diagnostics: inPipeline([...blamed, ...(refusals ?? [])]) });
      return void pipelines.push(resultOf({ ...capture, unknown }, 'refused'));
    }
    const files = [...result.files, ...(options.emit ? [] : companionsOf(capture, repairsMsl))];
    parts.push({
      ok: true,
      files: inPipeline(files.map((file) => ({ ...file, name: `${name}/${file.name}` }))),
      changes: inPipeline(result.changes),
      shaderInputOverrides: inPipeline(result.shaderInputOverrides),
      diagnostics: inPipeline(result.diagnostics),
    });
    pipelines.push(resultOf({ ...capture, unknown }, result.changes.length > 0 ? 'repaired' : 'unchanged'));
  });
  const ok = parts.length > 0 && !pipelines.some(({ verdict, unreadable }) => verdict === 'refused' || unreadable);
  return { ...merged(parts), ok, pipelines };
}
