// Scene files to scripts and expectations.
import { OtherBackend } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import type { Expectation } from '../compare/expectation.js';
import type { Transfer } from '../job/job.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import type { ScriptCommand } from '../prepare/script.js';
import { aftermathOf } from './aftermath.js';
import { checkSize } from './contents.js';
import type { ProgramDefinition, SceneDefinition, StepDefinition } from './definition.js';
import { drawOf } from './draw.js';
import { type AddRead, expectationOf } from './expect.js';
import { MAX_COMMANDS, MAX_SCENE_BYTES, MAX_TOTAL_BYTES } from './limits.js';
import { type Origin, Place } from './place.js';
import { compilersOf, dispatchOf, rejectionOf, type StepContext } from './program.js';
import { SceneResources } from './resources.js';
import { type ExpectedRejection, placeOf, type Scene, SceneError, type TestCase } from './scene.js';
import { clearStep, copyStep, writeStep } from './transfers.js';
import { validateScene } from './validate.js';
import { parseYaml } from './yaml.js';

const STEP_KINDS = ['draw', 'dispatch', 'expect', 'clear', 'write', 'copy'] as const;

/** The commands that fill images: the same on every backend, and the only ones that may wait for a PNG. */
interface Uploads {
  readonly initial: readonly (readonly [Transfer, Place])[];
  readonly bySteps: ReadonlyMap<number, Transfer>;
}

async function uploadsOf(scene: SceneDefinition, resources: SceneResources, top: Place): Promise<Uploads> {
  let total = 0;
  async function upload(step: NonNullable<StepDefinition['write']>, place: Place): Promise<Transfer> {
    total += resources.level(step.image, step, place.at('image')).bytes;
    checkSize(total, place, MAX_TOTAL_BYTES, 'with it the scene uploads');
    return writeStep(step, resources, place);
  }
  const initial: [Transfer, Place][] = [];
  for (const [image, { data, fill, file }] of Object.entries(scene.images ?? {})) {
    const place = top.at('images', image);
    if ((data ?? fill ?? file) !== undefined) initial.push([await upload({ image, data, fill, file }, place), place]);
  }
  const bySteps = new Map<number, Transfer>();
  for (const [index, { write }] of scene.steps.entries()) {
    if (write) bySteps.set(index, await upload(write, top.at('steps', index, 'write')));
  }
  return { initial, bySteps };
}

/** The backends that the scene is for, and that have shaders for every step. */
function backendsOf({ backends = [...BACKENDS], steps }: SceneDefinition): Backend[] {
  const maps = steps.map(({ draw, dispatch }) => (draw ?? dispatch)?.shaders ?? []);
  return backends.filter((backend) => maps.every((shaders) => Array.isArray(shaders) || shaders[backend]));
}

function testCaseOf(context: StepContext, uploads: Uploads, top: Place, mayExpectNothing: boolean): TestCase {
  const { scene, resources, backend } = context;
  const commands: ScriptCommand[] = [];
  const lines: (number | undefined)[] = [];
  const steps = new Map<number, number>();
  const expectations: Expectation[] = [];
  const rejections: ExpectedRejection[] = [];
  const backends = backendsOf(scene);
  /** The commands that are rejected here and that run on another backend. */
  const runElsewhere = new Set<number>();
  let isRejectedSomewhere = false;
  /** Reads with nothing between them see the same bytes, so one serves them all. */
  const freshReads = new Map<string, number>();
  let bytesRead = 0;

  function add(command: ScriptCommand, place: Place): number {
    if (commands.length === MAX_COMMANDS) throw place.error(`the scene is past the limit of ${MAX_COMMANDS} commands`);
    if (command.kind !== 'read-buffer' && command.kind !== 'read-image') freshReads.clear();
    lines.push(place.line);
    return commands.push(command) - 1;
  }

  function addProgram(command: ScriptCommand, definition: ProgramDefinition, place: Place, step: number): void {
    const pattern = rejectionOf(definition, backend, place);
    const rejecting = backends.filter((each) => rejectionOf(definition, each, place));
    isRejectedSomewhere ||= rejecting.length > 0;
    for (let turn = 0; turn < (definition.repeat ?? 1); turn++) {
      const index = add(command, place);
      steps.set(index, step + 1);
      if (pattern) rejections.push({ command: index, pattern });
      if (pattern && rejecting.length < backends.length) runElsewhere.add(index);
    }
  }

  const readerAt =
    (place: Place): AddRead =>
    (command, bytes) => {
      const key = JSON.stringify(command);
      if (!freshReads.has(key)) bytesRead += bytes;
      checkSize(bytesRead, place, MAX_TOTAL_BYTES, 'with it the scene reads back');
      const index = freshReads.get(key) ?? add(command, place);
      freshReads.set(key, index);
      return index;
    };

  for (const [command, place] of uploads.initial) add(command, place);
  for (const [index, step] of scene.steps.entries()) {
    const place = top.at('steps', index, top.at('steps', index).oneOf(step, STEP_KINDS));
    const written = uploads.bySteps.get(index);
    if (written) add(written, place);
    if (step.clear) add(clearStep(step.clear, resources, place), place);
    if (step.copy) add(copyStep(step.copy, resources, place), place);
    if (step.dispatch) addProgram(dispatchOf(step.dispatch, context, place), step.dispatch, place, index);
    if (step.draw) {
      const { clears, draw } = drawOf(step.draw, context, place);
      for (const clear of clears) add(clear, place);
      addProgram(draw, step.draw, place, index);
    }
    if (step.expect) {
      expectations.push({ ...expectationOf(step.expect, resources, readerAt(place), place), line: place.line });
    }
  }
  if (expectations.length === 0 && !isRejectedSomewhere && !mayExpectNothing) {
    throw top.at('steps').error('nothing is expected: a scene needs an expect or a rejected');
  }

  const { buffers, images, samplers, files } = resources;
  const legalize = scene.legalize === true ? {} : scene.legalize || undefined;
  const script = { buffers, images, samplers, requirements: scene.requires ?? [], legalize, commands };
  const aftermath = aftermathOf(script, runElsewhere);
  const isWaived = (each: Expectation): boolean =>
    aftermath.has(each.read) || (each.kind === 'pair' && aftermath.has(each.other.read));
  const notes = expectations
    .filter(isWaived)
    .map(
      ({ label, line }) => `${placeOf(top.origin.file, line)}: ${label} is not compared here, after a rejected step`,
    );
  const passesByRunning = expectations.length + rejections.length === 0;
  if (passesByRunning) notes.push('nothing is compared here: the steps were accepted and ran');
  return {
    ...{ script, lines, steps, rejections, passesByRunning, notes },
    expectations: expectations.filter((each) => !isWaived(each)),
    files: [...files],
    requirementLines: scene.requires?.map((_, index) => top.at('requires', index).line),
  };
}

/** For data of any source. Throws a `SceneError` where it is no scene. */
export async function sceneFrom(data: unknown, origin: Origin, generated?: StepContext['generated']): Promise<Scene> {
  const top = new Place(origin);
  const scene = validateScene(data, top);
  const resources = new SceneResources(scene, top);
  const uploads = await uploadsOf(scene, resources, top);
  const compilers = await compilersOf(scene, top);
  return {
    summary: scene.summary,
    caseFor(backend, { mayExpectNothing = generated !== undefined } = {}) {
      if (scene.backends && !scene.backends.includes(backend)) {
        throw new OtherBackend(`the scene is only for ${scene.backends.join(' and ')}`);
      }
      return testCaseOf({ scene, resources, backend, compilers, generated }, uploads, top, mayExpectNothing);
    },
  };
}

export async function loadSceneFile(file: string): Promise<Scene> {
  const { data, origin } = parseYaml(decodeText(readBytes(file, MAX_SCENE_BYTES)), file);
  try {
    return await sceneFrom(data, origin);
  } catch (error) {
    const { summary } = Object(data);
    if (error instanceof SceneError && typeof summary === 'string') error.summary = summary;
    throw error;
  }
}
