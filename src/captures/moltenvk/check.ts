// The checker on a dump's MSL. Its SPIR-V then tells whose fault each error is, and what the application can change.
import { type Fault, isError } from '../../interface/diagnostic.js';
import type { PipelineStage } from '../../interface/module.js';
import { pipelineFaults } from '../../targets/check.js';
import { expectedInterface, foundInterface } from '../../targets/moltenvk/converted.js';
import { moltenvkFaults } from '../../targets/moltenvk/faults.js';
import { moltenvk } from '../../targets/moltenvk/target.js';
import type { Conversion } from '../capture.js';

/** The MSL of consecutive stages that the pipeline really ran. */
export function provenRuns(conversions: readonly Conversion[]): PipelineStage[][] {
  const runs: PipelineStage[][] = [[]];
  for (const { status, msl } of conversions) {
    if (msl && status !== 'stale') runs.at(-1)?.push(msl);
    else runs.push([]);
  }
  return runs.filter(({ length }) => length > 0);
}

/** What the checker finds in the SPIR-V. The stages on either side of one that is lost are not matched. */
export function spirvFaults(conversions: readonly Conversion[], target: 'vulkan' | 'moltenvk'): Fault[] {
  const stages = conversions.flatMap(({ spirv }) => spirv ?? []);
  if (stages.length === conversions.length) return pipelineFaults(stages, target);
  return stages.flatMap((stage) => pipelineFaults([stage], target));
}

type Blame = Pick<Fault, 'cause' | 'remedy' | 'repair'>;

function blameFor(
  conversion: Conversion,
  before: Conversion | undefined,
  invalid: readonly Fault[],
  known: readonly Fault[],
): Blame | undefined {
  const isAt = (at: Conversion | undefined) => (fault: Fault) => fault.labels[0].stage === at?.stage;
  const broken = invalid.find(isAt(conversion));
  if (broken) {
    const remedy = 'correct the shaders: `interstage check --target vulkan` shows the place';
    return { cause: `the application's fault, since Vulkan refuses this too: ${broken.message}`, remedy };
  }
  const reused = [conversion, before].find((each) => each?.status === 'reused');
  if (reused) {
    return {
      cause: `MoltenVK's fault: once it has made the ${reused.stage} stage for ${reused.other}, its shader cache hands that to this pipeline too`,
      remedy: `in the application, let the ${conversion.stage} stage read all that the stage before writes, or make the ${reused.stage} shaders of the two pipelines differ`,
    };
  }
  const predicted = known.find(isAt(conversion)) ?? known.find(isAt(before));
  if (predicted) {
    const remedy = predicted.remedy ?? 'give each element and member a variable of its own';
    const command = predicted.repair === 'automatic' ? ': `interstage legalize --target moltenvk` does' : '';
    const cause = predicted.cause ?? `${predicted.message}; ${predicted.rule}`;
    return { cause: `MoltenVK's fault: ${cause}`, remedy: `in the application, ${remedy}${command}` };
  }
  if (!conversion.spirv || (before && !before.spirv)) return undefined;
  return {
    cause: "MoltenVK's fault, since the SPIR-V is legal on Vulkan",
    remedy:
      conversion.status === 'failed'
        ? 'look in the application\'s log for "SPIR-V to MSL conversion error", and do without what it names'
        : 'in the application, declare the same plain variables in both stages, and read each',
  };
}

function failureOf({ file, stage }: Conversion): Fault {
  return {
    code: 'unsupported-feature',
    message: `MoltenVK could not convert the ${stage} stage, and so created no pipeline`,
    labels: [{ file, stage, text: 'it holds no MSL' }],
  };
}

/** Misnumbered members may meet others of their own types, and then only the SPIR-V shows that they are the wrong ones. */
function hiddenFaults(conversions: readonly Conversion[], shown: readonly Fault[]): Fault[] {
  const entryPoints = conversions.flatMap(({ spirv }) => spirv?.entryPoint ?? []);
  if (entryPoints.length < conversions.length) return [];
  return moltenvkFaults(entryPoints).flatMap((fault): Fault[] => {
    const at = entryPoints.findIndex(({ stage }) => stage === fault.labels[0].stage);
    const [before, entryPoint, after] = [entryPoints[at - 1], entryPoints[at], entryPoints[at + 1]];
    const { msl, file, status } = conversions[at] ?? {};
    if (
      fault.code !== 'wrong-conversion' ||
      status !== 'current' ||
      !msl ||
      !entryPoint ||
      entryPoint.stage !== 'fragment'
    )
      return [];
    if (shown.some((each) => isError(each) && each.labels[0].file === file)) return [];
    const isAsExpected = foundInterface(msl.entryPoint) === expectedInterface({ before, entryPoint, after });
    return isAsExpected
      ? [{ ...fault, severity: 'error', labels: [{ ...fault.labels[0], file: msl.entryPoint.file }] }]
      : [];
  });
}

/** The faults that the `.metal` files prove. */
export function conversionFaults(conversions: readonly Conversion[]): Fault[] {
  const shown = [
    ...conversions.filter(({ status }) => status === 'failed').map(failureOf),
    ...provenRuns(conversions).flatMap((stages) => pipelineFaults(stages, 'metal')),
  ];
  const faults = [...shown, ...hiddenFaults(conversions, shown)];
  if (!faults.some(isError)) return faults;
  const invalid = spirvFaults(conversions, 'vulkan').filter(
    (each) => isError(each) && !moltenvk.repairs?.includes(each.code),
  );
  const known = spirvFaults(conversions, 'moltenvk').filter(
    (each) => isError(each) || each.code === 'wrong-conversion',
  );
  return faults.map((fault) => {
    const at = conversions.findIndex(({ file }) => file === fault.labels[0].file);
    const conversion = conversions[at];
    const before = conversion?.status === 'failed' ? undefined : conversions[at - 1];
    const blame = isError(fault) && conversion && blameFor(conversion, before, invalid, known);
    return blame ? { ...fault, ...blame, repair: undefined } : fault;
  });
}
