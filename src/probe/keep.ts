// A probe as files for a bug report: its shaders, and a scene that expects the right wiring. The scene passes where
// the probe found nothing wrong, and fails for as long as the fault is there.
import { join, resolve } from 'node:path';
import { Document, visit } from 'yaml';
import { groupBy } from '../base/collections.js';
import { required, UserError } from '../base/errors.js';
import { writeOutputs } from '../base/output.js';
import { RELAY_SCALE } from '../interface/probe.js';
import { isInteger } from '../interface/types.js';
import { texelLayout } from '../job/formats.js';
import type { ScriptShader } from '../prepare/script.js';
import type { ExpectDefinition, ProgramDefinition, SceneDefinition } from '../scene/definition.js';
import { BLEND_TOLERANCE, blend, CODE_TOLERANCE, codeRange, encode } from './codes.js';
import type { Boundary, Input, ProbePlan } from './plan.js';
import type { ProbeResult, ProbeRun } from './probe.js';
import { codeOf, type Pass, sceneOf } from './scene.js';
import type { Subject } from './subject.js';
import { declaredInterpolation, type Row } from './wiring.js';

interface Wanted {
  readonly value: number;
  readonly tolerance: number;
}

/** Its namesake's code; if it has none, what the first backend on which anything reached it saw. */
function wantedOf(
  plan: ProbePlan,
  { writer }: Boundary,
  input: Input,
  element: number,
  row: Row | undefined,
  pass: number | 'blend',
): Wanted | undefined {
  const seen = row?.cells.find(({ measured }) => measured.source)?.measured;
  if (pass === 'blend') {
    if (seen?.blended === undefined) return undefined;
    const interpolation = declaredInterpolation(input, seen.source?.end);
    const provoking = seen.interpolation === 'flat' ? Math.round(seen.blended) : (plan.corners[0]?.value ?? 0);
    return {
      value: interpolation === 'flat' ? provoking : Math.round(blend(plan.corners, interpolation)),
      tolerance: BLEND_TOLERANCE,
    };
  }
  const key = (input.namesake ?? seen?.source?.end)?.key;
  const output = writer.outputs.findIndex((end) => end.key === key);
  if (output >= 0)
    return { value: encode(codeOf(writer, output, element), plan.passes)[pass] ?? 0, tolerance: CODE_TOLERANCE };
  // Its namesake has no such component, so nothing that arrives is right.
  if (input.namesake) return { value: -1, tolerance: 0 };
  // Nothing says what should feed it, so any code will do.
  const [low, high] = codeRange(pass);
  return row ? { value: (low + high) / 2, tolerance: (high - low) / 2 + CODE_TOLERANCE } : undefined;
}

/** Each with the name of the input that it is about. */
function expectationsOf(plan: ProbePlan, passes: readonly Pass[], rows: readonly Row[]): [string, ExpectDefinition][] {
  const byInput = groupBy(rows, ({ stage, cells }) => `${stage} ${cells[0]?.measured.input.key}`);
  const inputs = plan.boundaries.flatMap((boundary) => boundary.inputs.map((input) => ({ boundary, input })));
  return inputs.flatMap(({ boundary, input }) =>
    input.readbacks.flatMap((readback, element) =>
      passes.flatMap(({ kind, report, targets }, index): [string, ExpectDefinition][] => {
        const row = byInput.get(`${boundary.stage} ${input.key}`)?.[0];
        const wanted =
          kind === 'bytes' ? undefined : wantedOf(plan, boundary, input, element, row, kind === 'code' ? index : kind);
        if (!wanted) return [];
        const { value, tolerance } = wanted;
        const name = `${boundary.stage} ${element ? `[${element}].` : ''}${input.name}`;
        if (readback.kind !== 'target') {
          const scale = readback.kind === 'depth' ? RELAY_SCALE : 1;
          return [
            [
              name,
              { buffer: report, offset: 4 * readback.word, equals: [value / scale], tolerance: tolerance / scale },
            ],
          ];
        }
        const { channels } = texelLayout(required(plan.targets[readback.target], 'a target').format, 'color');
        const round = isInteger(input.scalar) ? Math.floor : Number;
        const color = channels.map((_, channel) => (channel === readback.channel ? round(value) : null));
        const image = targets[readback.target];
        return [[name, { image, rect: [0, 0, 1, 1], color, tolerance: round(tolerance) }]];
      }),
    ),
  );
}

function sceneText(subject: Subject, runs: readonly ProbeRun[], rows: readonly Row[]): string {
  const { plan, shaders } = subject;
  const { scene: passing, passes } = sceneOf(plan, (stages) => {
    const list = (ran: readonly ScriptShader[]): Extract<ProgramDefinition['shaders'], unknown[]> =>
      stages.map((at) => {
        const { file, entryPoint } = required(ran[at], 'a shader');
        const given = Object.entries(shaders[at]?.constants ?? {});
        const constants = given.map(([key, value]) => [key, typeof value === 'object' ? value.bits : value]);
        return entryPoint === undefined
          ? file
          : { file, entryPoint, constants: given.length > 0 ? Object.fromEntries(constants) : undefined };
      });
    if (runs.every((run) => run.shaders === shaders)) return list(shaders);
    return Object.fromEntries(runs.map((run) => [run.backend, list(run.shaders ?? shaders)]));
  });
  const expectations = expectationsOf(plan, passes, rows);
  const ran = plan.stages.flatMap(({ body: { ranWord } }) => ranWord ?? []);
  const scene: SceneDefinition = {
    summary: 'Each input of a probed pipeline is fed by the right output',
    backends: [...new Set(runs.map(({ backend }) => backend))],
    ...passing,
    steps: [
      ...passing.steps,
      ...expectations.map(([, expect]) => ({ expect })),
      ...ran.map((word) => ({ expect: { buffer: passes[0]?.report, offset: 4 * word, equals: [1] } })),
    ],
  };
  const document = new Document(scene, { aliasDuplicateObjects: false });
  const names = [
    ...passing.steps.map(() => ''),
    ...expectations.map(([name]) => name),
    ...ran.map(() => 'the stages ran'),
  ];
  visit(document, {
    Collection(key, node, path) {
      // A path runs document, scene, pair, and then a step or a resource is one level further in.
      const isStep = path.length === 4 && typeof key === 'number';
      if (isStep && names[key] && names[key] !== names[key - 1]) node.commentBefore = ` ${names[key]}`;
      const isProgram = path.length === 6 && 'has' in node && node.has('shaders');
      node.flow = path.length > 4 && !isProgram;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Returns the scenes' paths. `inputs` are the user's own files, which are never written over. */
export function keepProbe({ runs, rows }: ProbeResult, directory: string, inputs: readonly string[]): string[] {
  const files = new Map<string, string | Uint8Array>();
  const scenes = [...groupBy(runs, ({ subject }) => subject)].flatMap(([subject, all], index) => {
    // A translator that refused the shaders has left nothing to run.
    const runnable = all.filter(({ shaders, status }) => shaders && status !== 'skipped');
    for (const { file, content = '' } of [...subject.shaders, ...runnable.flatMap(({ shaders = [] }) => shaders)])
      files.set(file, content);
    // With no stage that reports, a scene would expect nothing.
    if (runnable.length === 0 || subject.plan.stages.every(({ body }) => body.ranWord === undefined)) return [];
    const scene = `${subject.prefix}${index === 0 ? '' : `-${subject.dialect}`}.scene.yaml`;
    files.set(scene, sceneText(subject, runnable, rows));
    return [join(directory, scene)];
  });
  const clash = inputs.find((input) => [...files.keys()].some((file) => resolve(directory, file) === resolve(input)));
  if (clash) throw new UserError(`keeping the probe in ${directory} would overwrite ${clash}`);
  writeOutputs(directory, files);
  return scenes;
}
