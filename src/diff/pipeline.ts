// The verdicts on one pipeline: one for each subject, from those on its stages.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { groupBy } from '../base/collections.js';
import { MissingTool, required } from '../base/errors.js';
import type { Capture } from '../captures/capture.js';
import { ExecutionMode } from '../dialects/spirv/grammar.generated.js';
import { verdictOn } from '../harness/judge.js';
import type { EntryPoint } from '../interface/module.js';
import type { LoadedStage } from '../prepare/load.js';
import { TARGETS } from '../targets/targets.js';
import { obstacleIn, subjectOfDump } from './dump.js';
import { type Comparison, type Examined, type ExamineOptions, Examiner } from './examine.js';
import { isCutByDevice } from './fixture/end.js';
import { deviceKeyOf } from './side.js';
import type { Subject, Subjects } from './subjects.js';
import { modeOf } from './view.js';

export const DIFF_VERDICTS = ['same', 'different', 'inconclusive', 'unsupported'] as const;
export type DiffVerdict = (typeof DIFF_VERDICTS)[number];

export interface StageOutcome {
  /** One stage, or all of them where they could only be run together. */
  readonly stages: readonly LoadedStage[];
  readonly examined: Examined;
  readonly comparison?: Comparison;
}

export interface PipelineOutcome {
  readonly subject: Subject;
  readonly verdict: DiffVerdict;
  readonly reason: string | null;
  readonly parts: readonly StageOutcome[];
}

/** The first of these that a stage has is the pipeline's. */
const PRECEDENCE: readonly DiffVerdict[] = ['different', 'unsupported', 'inconclusive', 'same'];

export function reasonOf(examined: Examined): string | null {
  return examined.verdict === 'same' ? null : examined.verdict === 'different' ? examined.gist : examined.reason;
}

export function describeStages(stages: readonly LoadedStage[]): string {
  return stages.length === 1 ? `the ${stages[0]?.entryPoint.stage} stage` : 'the whole pipeline';
}

/** Whatever goes wrong with one stage, the others are still examined. */
function costingOnlyItself(error: unknown): Examined {
  if (error instanceof MissingTool) throw error;
  return { verdict: 'unsupported', reason: verdictOn(error).message };
}

const LINE_MODES = [ExecutionMode.Isolines, ExecutionMode.OutputLineStrip, ExecutionMode.OutputLinesEXT];

/** No API says exactly which pixels a line covers, or how a patch is cut. */
function excusingShapes(examined: Examined, { subject, reference }: Comparison): Examined {
  if (examined.verdict !== 'different' || !examined.wrong?.output.image) return examined;
  const { views } = examined.fixture;
  const drawsLines = views.some((view) => LINE_MODES.some((mode) => modeOf(view, mode)));
  const shapes = drawsLines ? 'lines' : views.some(isCutByDevice) && 'patches';
  return shapes && deviceKeyOf(subject.harness) !== deviceKeyOf(reference.harness)
    ? { verdict: 'inconclusive', reason: `its ${shapes} differ, as they may between devices` }
    : examined;
}

function outcomeOf(subject: Subject, parts: readonly StageOutcome[]): PipelineOutcome {
  const { stages, examined } = required(
    PRECEDENCE.flatMap((verdict) => parts.filter((part) => part.examined.verdict === verdict))[0],
    'a stage',
  );
  const reason = reasonOf(examined);
  return { subject, parts, verdict: examined.verdict, reason: reason && `${describeStages(stages)}: ${reason}` };
}

/** A compiler that takes nothing of a pipeline on any backend still gets one verdict, so that it is not passed over. */
function subjectsFor(
  { stages }: Capture,
  subjects: Subjects,
): { subject: Subject; taken: LoadedStage[]; refusal?: string }[] {
  return [...groupBy(subjects.all, ({ use }) => use).values()].flatMap((own) => {
    const all = own.map((subject) => {
      const refusals = stages.map(({ language, entryPoint }) =>
        subjects.refusalOf(subject, language, entryPoint.stage),
      );
      const refusal = stages.length > 0 ? refusals.find(Boolean) : subjects.refusalOf(subject, 'spirv');
      return { subject, refusal, taken: stages.filter((_, index) => !refusals[index]) };
    });
    const taking = all.filter(({ taken, refusal }) => taken.length > 0 || !refusal);
    return taking.length > 0 ? taking : all.slice(0, 1);
  });
}

export async function examinePipeline(
  capture: Capture,
  subjects: Subjects,
  options: ExamineOptions,
): Promise<PipelineOutcome[]> {
  const { stages, state, unknown } = capture;
  const examiners = new Map(stages.map((stage) => [stage, new Examiner([stage], { ...options, state })]));

  async function examine(subject: Subject, own: readonly LoadedStage[], writer?: EntryPoint): Promise<StageOutcome> {
    const first = required(own[0], 'a stage');
    const { stages: drawn, target } = BACKEND_TRAITS[subject.harness.backend];
    const lacking = own.find(({ entryPoint }) => !drawn.includes(entryPoint.stage))?.entryPoint.stage;
    if (lacking)
      return {
        stages: own,
        examined: { verdict: 'unsupported', reason: `${TARGETS[target].title} has no ${lacking} stage` },
      };
    const comparison = await subjects.comparisonFor(subject, first.language, first.entryPoint.stage);
    if (typeof comparison === 'string')
      return { stages: own, examined: { verdict: 'unsupported', reason: comparison } };
    const examiner =
      (own.length === 1 && !writer && examiners.get(first)) || new Examiner(own, { ...options, state, writer });
    const examined = await examiner.examine(comparison).catch(costingOnlyItself);
    return { stages: own, comparison, examined: excusingShapes(examined, comparison) };
  }

  const { conversions } = capture;
  const { dumped } = subjects;
  if (conversions && dumped && stages.length > 0) {
    const subject = subjectOfDump(conversions, dumped);
    const parts = stages.map((stage, index): Promise<StageOutcome> | StageOutcome => {
      const reason = obstacleIn(conversions, stage);
      return reason
        ? { stages: [stage], examined: { verdict: 'unsupported', reason } }
        : examine(subject, [stage], stages[index - 1]?.entryPoint);
    });
    return [outcomeOf(subject, await Promise.all(parts))];
  }

  const outcomes: PipelineOutcome[] = [];
  // One after another, since what one subject's differences teach of precision is kept for the next.
  for (const { subject, taken, refusal } of subjectsFor(capture, subjects)) {
    if (taken.length === 0) {
      outcomes.push({
        subject,
        verdict: 'unsupported',
        reason: unknown?.reason ?? refusal ?? 'it has no stage',
        parts: [],
      });
      continue;
    }
    const parts = await Promise.all(taken.map((stage) => examine(subject, [stage])));
    // Where no partner fits, the stages are each other's. Two drivers would differ in rasterizing alone.
    const isMisfit = ({ examined, comparison }: StageOutcome): boolean =>
      'misfit' in examined &&
      comparison !== undefined &&
      deviceKeyOf(subject.harness) === deviceKeyOf(comparison.reference.harness);
    const canRunWhole =
      taken.length > 1 &&
      taken.length === stages.length &&
      ['vertex', 'task', 'mesh'].includes(taken[0]?.entryPoint.stage ?? '');
    const whole =
      canRunWhole && parts.some(isMisfit)
        ? [...parts.filter((part) => !isMisfit(part)), await examine(subject, taken)]
        : parts;
    outcomes.push(outcomeOf(subject, whole));
  }
  return outcomes;
}
