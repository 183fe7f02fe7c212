// One probe plan on one backend.
import { required, Unsupported, UserError } from '../base/errors.js';
import type { CompilerUnderTest } from '../compilers/under-test.js';
import { contentOf } from '../compilers/words.js';
import { traitsOf } from '../dialects/dialects.js';
import { executionOf } from '../harness/execution.js';
import type { Harness } from '../harness/harness.js';
import type { Transfer } from '../job/job.js';
import { withSourceBindings } from '../prepare/compiled/bind.js';
import { type Failure, worstOf } from '../prepare/failure.js';
import { createLoader } from '../prepare/load.js';
import type { Script, ScriptShader } from '../prepare/script.js';
import { sceneFrom } from '../scene/load.js';
import { partOf } from '../targets/order.js';
import { decodeWires, type Measured, silentStage } from './decode.js';
import type { BackendOutcome } from './json.js';
import type { ProbePlan } from './plan.js';
import { sceneOf } from './scene.js';

export interface Measurement extends Pick<BackendOutcome, 'status' | 'message'> {
  readonly wires: readonly Measured[];
  /** What the backend was given, where it got so far. A compiler's output has the probe's own bindings. */
  readonly shaders?: readonly ScriptShader[];
}

export interface MeasureOptions {
  /** The backend gets what this makes of the shaders. */
  readonly compiler?: CompilerUnderTest;
  readonly legalize?: boolean;
}

/** One for each of the plan's stages, under the name that `--keep` gives it. */
export function probeShaders({ stages }: ProbePlan, prefix: string): Promise<ScriptShader[]> {
  const taken = new Set<string>();
  return Promise.all(
    stages.map(async ({ module, entryPoint, body }) => {
      const { extension, writeProbe } = traitsOf(module);
      const part = `${prefix}-${partOf(entryPoint)}${body.stage === 'compute' ? '-kernel' : ''}`;
      const stem = taken.has(part) ? `${part}-${taken.size}` : part;
      taken.add(stem);
      const content = contentOf(await writeProbe(module, body));
      return {
        file: `${stem}.${extension}`,
        content,
        language: module.dialect,
        entryPoint: entryPoint.name,
      };
    }),
  );
}

/** Throws for a compiler that cannot be started at all. */
export function stoppedBy({ kind, by, message, output }: Failure): Measurement {
  if (kind === 'mistake' && by === 'compiler-under-test') throw new UserError(message);
  const status = kind === 'unsupported' ? 'skipped' : by === 'backend' && kind !== 'rejected' ? 'failed' : 'refused';
  return { status, message: output ? `${message}\n${output}`.trim() : message, wires: [] };
}

function readOf(name: string, { buffers, images }: Script): Transfer {
  const [from = -1, image = -1] = [buffers, images].map((list) => list.findIndex(({ label }) => label === name));
  return from >= 0
    ? { kind: 'read-buffer', from }
    : { kind: 'read-image', from: { image, mipLevel: 0, aspect: 'color' } };
}

/** A compiler numbers the table and the report as it likes, and a kept scene or a second run binds the probe's numbers. */
async function renumbered(output: ScriptShader, source: ScriptShader, { compilers }: Harness): Promise<ScriptShader> {
  const load = createLoader(compilers);
  try {
    const [[stage], [original]] = await Promise.all([load(output), load(source)]);
    return stage ? { ...output, content: contentOf(await withSourceBindings({ ...stage, original })) } : output;
  } catch (error) {
    // The run has reported an output that cannot be read, and it is kept as it is.
    if (error instanceof UserError || error instanceof Unsupported) return output;
    throw error;
  }
}

export async function measure(
  plan: ProbePlan,
  given: readonly ScriptShader[],
  harness: Harness,
  { compiler, legalize }: MeasureOptions = {},
): Promise<Measurement> {
  const clipY = compiler && (compiler.translationFor(harness.backend).flipsY ? 'down' : 'up');
  const { scene, passes } = sceneOf(plan, (stages) => stages.map((at) => required(given[at], 'a shader').file), clipY);
  const generated = new Map(given.map((shader) => [shader.file, { ...shader, compiler }]));
  const { script } = (await sceneFrom({ ...scene, legalize }, { file: 'the probe' }, generated)).caseFor(
    harness.backend,
  );
  const names = passes.flatMap(({ report, records, targets }) => [report, ...records.values(), ...targets]);
  const prepared = await harness.prepare({
    ...script,
    commands: [...script.commands, ...names.map((name) => readOf(name, script))],
  });

  const outputs = await Promise.all(
    given.flatMap((source) => {
      const output = prepared.compilerOutputs.find(({ origin }) => origin?.file === source.file);
      return output ? renumbered(output, source, harness) : [];
    }),
  );
  const shaders = !compiler ? given : outputs.length === given.length ? outputs : undefined;
  const { failures, reads } =
    prepared.failures.length > 0
      ? { ...prepared, reads: undefined }
      : executionOf(prepared, await harness.run(prepared.job));
  const failure = worstOf(failures);
  if (failure) return { ...stoppedBy(failure), shaders };

  const returned = new Map(
    names.map((name, at) => [name, required(reads?.get(script.commands.length + at), 'a read')]),
  );
  const silent = silentStage(plan, passes, returned);
  if (!silent) return { status: 'measured', message: null, wires: decodeWires(plan, passes, returned), shaders };
  const message = `the pipeline was accepted, but its ${partOf(silent.entryPoint)} stage never ran`;
  return { status: 'failed', message, wires: [], shaders };
}
