// Runs some of a fixture's trials, as one job, and reads every output.
import { required } from '../base/errors.js';
import { readField, type Value, viewOf } from '../compare/fields.js';
import type { Compilers } from '../compilers/compilers.js';
import { executionOf } from '../harness/execution.js';
import type { Harness } from '../harness/harness.js';
import { blockOf, type Leaf, leavesOf } from '../interface/leaves.js';
import type { Command, JobBuffer, Transfer } from '../job/job.js';
import { type Failure, worstOf } from '../prepare/failure.js';
import { prepareJob } from '../prepare/job.js';
import type { Prepared } from '../prepare/prepared.js';
import type { Script, ScriptCommand, ScriptDispatch, ScriptDraw, ScriptShader } from '../prepare/script.js';
import { sceneFrom } from '../scene/load.js';
import type { Controls } from './control/control.js';
import { headerOf, type Settings, WORDS } from './control/settings.js';
import type { Fixture } from './fixture/fixture.js';
import type { Output } from './fixture/trial.js';
import type { Side } from './side.js';
import type { StageView } from './view.js';

/** The value of each cell of each of one trial's outputs. */
export type Reading = readonly (readonly Value[])[];

export interface ControlRun {
  readonly reading: Reading;
  /** The control's own buffer, afterwards. */
  readonly words: Uint32Array;
}

/** Thrown where the trials did not run to their end. */
export class Stopped extends Error {
  constructor(
    readonly failure: Failure,
    readonly prepared: Prepared,
    readonly isControl: boolean,
  ) {
    super(failure.message);
  }
}

const PLACEHOLDER = 'stage.spv';

/** lavapipe ignores the interpolation of a plain struct's members. A flattened control then disagrees with it. */
function readsStruct({ entryPoint }: StageView): boolean {
  const isInStruct = (leaf: Leaf): boolean =>
    !blockOf(leaf) && leaf.declarations.slice(1).some(({ attributes }) => attributes.interpolation);
  return entryPoint.stage === 'fragment' && leavesOf(entryPoint, 'inputs').some(isInStruct);
}

function readOf({ name, image }: Output, script: Script): Transfer {
  const index = (image ? script.images : script.buffers).findIndex(({ label }) => label === name);
  if (!image) return { kind: 'read-buffer', from: index };
  return { kind: 'read-image', from: { image: index, mipLevel: 0, aspect: image.aspect } };
}

function decode({ cells }: Output, bytes: Uint8Array | undefined): Value[] {
  const view = viewOf(required(bytes, 'a read'));
  return cells.map(({ offset, field }) => readField(view, offset, field));
}

async function execute(prepared: Prepared, harness: Harness, isControl = false): Promise<readonly Uint8Array[]> {
  const { failures, reads } =
    prepared.failures.length > 0
      ? { ...prepared, reads: undefined }
      : executionOf(prepared, await harness.run(prepared.job));
  const failure = worstOf(failures);
  if (failure) throw new Stopped(failure, prepared, isControl);
  return [...required(reads, 'the reads').values()];
}

export class Trials {
  readonly #scripts = new Map<string, Promise<Script>>();

  constructor(
    readonly fixture: Fixture,
    private readonly compilers: Compilers,
  ) {}

  /** Each trial's reading, in the order given. Throws `Stopped`. */
  async run(
    { harness, compiler }: Side,
    trials: readonly number[],
  ): Promise<{ readings: Reading[]; prepared: Prepared }> {
    const shaders = this.fixture.views.map(({ shader }) => ({ ...shader, compiler }));
    const prepared = await this.#prepare(await this.#script(trials, shaders), harness);
    return { prepared, readings: this.#readings(trials, [...(await execute(prepared, harness))]) };
  }

  /** One run of every trial for each of its settings, in one job, so that the driver compiles once. Throws `Stopped`. */
  async runControls(
    harness: Harness,
    { shaders, sites }: Controls,
    trials: readonly number[],
    settings: readonly (readonly Settings[])[],
  ): Promise<ControlRun[][]> {
    const headers = settings.map((run) => run.map((each) => headerOf(each, sites.length)));
    const words = Math.max(...headers.flat().map((header) => viewOf(header).getUint32(4 * WORDS.length, true)));
    const script = await this.#script(trials, shaders, (program, index, { buffers }) => ({
      ...program,
      bind: [
        ...program.bind,
        { set: 0, binding: this.fixture.freeBinding, descriptors: [{ buffer: buffers.length + index }] },
      ],
    }));
    const own = trials.map((_, index) => script.buffers.length + index);
    const prepared = await this.#prepare(
      {
        ...script,
        legalize: this.fixture.views.some(readsStruct) ? { flatten: true } : undefined,
        buffers: [...script.buffers, ...own.map(() => ({ label: 'control', size: 4 * words }))],
        commands: [...script.commands, ...own.map((from): Transfer => ({ kind: 'read-buffer', from }))],
      },
      harness,
    );
    const reads = await execute(this.#repeated(prepared, script, own, headers), harness, true);
    const length = reads.length / settings.length;
    return settings.map((_, run) => {
      const rest = reads.slice(run * length, (run + 1) * length);
      return this.#readings(trials, rest).map((reading, index) => ({
        reading,
        words: new Uint32Array(Uint8Array.from(required(rest[index], "a control's buffer")).buffer),
      }));
    });
  }

  /** Before each run, what the one before wrote is put back. The job's own commands do that for images. */
  #repeated(
    prepared: Prepared,
    script: Script,
    own: readonly number[],
    headers: readonly (readonly Uint8Array[])[],
  ): Prepared {
    const { job } = prepared;
    const buffers = [...job.buffers];
    const refill = (to: number, source: JobBuffer): Transfer => ({
      kind: 'copy-buffer',
      from: buffers.push(source) - 1,
      to,
      size: source.size,
    });
    const restores = script.commands.flatMap((command) =>
      command.kind === 'read-buffer' ? refill(command.from, required(script.buffers[command.from], 'a buffer')) : [],
    );
    const constant = Object.keys(this.fixture.resources.images);
    const repeats = job.commands.filter(
      (each) => each.kind !== 'write-image' || !constant.includes(job.images[each.to.image]?.label ?? ''),
    );
    const commands = headers.flatMap((run, turn): Command[] => [
      ...run.map((data, index) => refill(own[index] ?? 0, { label: 'settings', size: data.length, data })),
      ...(turn === 0 ? job.commands : [...restores, ...repeats]),
    ]);
    return { ...prepared, job: { ...job, buffers, commands }, origins: commands.map((_, index) => index) };
  }

  /** Takes the outputs' reads off the front of `reads`. */
  #readings(trials: readonly number[], reads: Uint8Array[]): Reading[] {
    return trials.map((trial) => this.fixture.outputsOf(trial).map((output) => decode(output, reads.shift())));
  }

  #prepare(script: Script, { backend, report }: Harness): Promise<Prepared> {
    return prepareJob(script, { backend, device: report, compilers: this.compilers });
  }

  async #script(
    trials: readonly number[],
    tested: readonly ScriptShader[],
    change = (program: ScriptDraw | ScriptDispatch, _index: number, _script: Script): ScriptCommand => program,
  ): Promise<Script> {
    const { fixture } = this;
    const loading =
      this.#scripts.get(trials.join()) ??
      sceneFrom(
        fixture.definition(trials, [PLACEHOLDER]),
        { file: 'the inputs' },
        new Map([[PLACEHOLDER, { file: PLACEHOLDER }]]),
      ).then((scene) => scene.caseFor('vulkan').script);
    this.#scripts.set(trials.join(), loading);
    const script = await loading;
    const [before, after] = fixture.partners;
    const shaders = [...before, ...tested, ...after];
    let index = 0;
    return {
      ...script,
      commands: [
        ...script.commands.map((each) => ('shaders' in each ? change({ ...each, shaders }, index++, script) : each)),
        ...trials.flatMap((trial) => fixture.outputsOf(trial).map((output) => readOf(output, script))),
      ],
    };
  }
}
