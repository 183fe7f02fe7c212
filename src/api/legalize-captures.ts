// `legalize` on scenes and MoltenVK's dumps. Pipelines share modules and may need different repairs, so each of several
// gets a folder.
import { basename } from 'node:path';
import { UserError } from '../base/errors.js';
import { readBytes } from '../base/files.js';
import { type Capture, type Unknown, unknownOfMsl } from '../captures/capture.js';
import { checkCapture } from '../captures/check.js';
import { LIST_FILE } from '../captures/moltenvk/files.js';
import type { Sources } from '../captures/sources.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { isError } from '../interface/diagnostic.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import { TARGETS } from '../targets/targets.js';
import { type BeforeCompiling, forEachCapture, resultOf } from './captures.js';
import { type LegalizeOptions, type LegalizeResult, merged, NOTHING } from './legalize-result.js';
import type { LegalizedFile } from './outputs.js';

type Repair = (pipeline: Pick<Capture, 'stages' | 'state'>) => Promise<LegalizeResult>;

/** With its list and its SPIR-V, a pipeline's folder is a dump again. */
function companionsOf({ files }: Capture, withSpirv: boolean): LegalizedFile[] {
  return files
    .filter((file) => LIST_FILE.test(file) || (withSpirv && /\.spv$/i.test(file)))
    .map((file) => ({ file, name: basename(file), content: readBytes(file, MAX_SHADER_BYTES) }));
}

async function repairCapture(
  capture: Capture,
  options: LegalizeOptions,
  repair: Repair,
): Promise<LegalizeResult | Unknown> {
  const { conversions } = capture;
  const withCompanions = (result: LegalizeResult, withSpirv: boolean): LegalizeResult =>
    result.ok && conversions && !options.emit
      ? { ...result, files: [...result.files, ...companionsOf(capture, withSpirv)] }
      : result;
  if (!conversions || options.target !== 'metal' || options.emit)
    return capture.unknown ?? withCompanions(await repair(capture), false);
  const failed = conversions.some(({ status }) => status === 'failed');
  const unknown = failed ? undefined : unknownOfMsl(conversions);
  if (unknown) return unknown;
  const result = failed ? NOTHING : await repair({ stages: conversions.flatMap(({ msl }) => msl ?? []) });
  const hasChanges = result.changes.length > 0;
  // The checker also says what the application can change, and knows of faults that the MSL alone does not show.
  const blamed = (await checkCapture(capture, 'metal')).diagnostics.filter(isError);
  const remains = blamed.some(({ code }) => code === 'wrong-conversion' || !hasChanges);
  if (result.ok && !remains) return withCompanions(result, true);
  const refusals = result.diagnostics.filter(({ message }) => !blamed.some((each) => each.message === message));
  return { ...NOTHING, diagnostics: [...blamed, ...refusals] };
}

/** `water.scene.yaml, step 2` becomes `water.scene.yaml-step-2`. No two are alike, even without regard to case. */
function folderNamer(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const stem = basename(name).replace(/[^\p{L}\p{N}_.-]+/gu, '-');
    let folder = stem;
    for (let count = 2; taken.has(folder.toLowerCase()); count++) folder = `${stem}-${count}`;
    taken.add(folder.toLowerCase());
    return folder;
  };
}

/** Of a dump, it repairs the MSL for Metal, and the SPIR-V for any other target. */
export async function legalizeCaptures(
  sources: Sources,
  options: LegalizeOptions & { readonly beforeCompiling?: BeforeCompiling },
  repair: Repair,
): Promise<LegalizeResult> {
  const [other] = [...sources.named.map(({ file }) => file), ...sources.found, ...sources.archives];
  if (other !== undefined)
    throw new UserError(
      `legalize takes one pipeline's shaders, or else scenes and MoltenVK dumps, and so not ${other} here`,
    );
  const parts = new Map<string, LegalizeResult>();
  const pipelines: NonNullable<LegalizeResult['pipelines']>[number][] = [];
  const backend = DIALECT_TRAITS[TARGETS[options.target].dialect].home;
  await forEachCapture(sources, { ...options, backend }, async (capture) => {
    const result = await repairCapture(capture, options, repair);
    if ('reason' in result) {
      pipelines.push(resultOf({ ...capture, unknown: result }, 'unknown', result.reason));
      return;
    }
    const verdict = !result.ok ? 'refused' : result.changes.length > 0 ? 'repaired' : 'unchanged';
    pipelines.push(resultOf({ ...capture, unknown: undefined }, verdict));
    parts.set(capture.name, result);
  });
  const folderFor = folderNamer();
  const named = [...parts].map(([pipeline, { ok, files, changes, shaderInputOverrides, diagnostics }]) => {
    const own = <T>(items: readonly T[]): T[] => items.map((item) => ({ ...item, pipeline }));
    const folder = pipelines.length > 1 ? `${folderFor(pipeline)}/` : '';
    return {
      ok,
      files: own(files.map((file) => ({ ...file, name: folder + file.name }))),
      changes: own(changes),
      shaderInputOverrides: own(shaderInputOverrides),
      diagnostics: own(diagnostics),
    };
  });
  const result = merged(named);
  return { ...result, ok: result.ok && named.length > 0 && !pipelines.some(({ unreadable }) => unreadable), pipelines };
}
