import type { Command } from 'commander';
import { readPipelines, shaderFileOf, UnreadableShaders } from '../api/shaders.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import { BUILT_IN_COMPILERS } from '../compilers/under-test.js';
import { Probe } from '../probe/probe.js';
import { renderDiagnostics } from '../report/diagnostics.js';
import { painterFor } from '../report/style.js';
import { probeJson, renderProbe } from '../report/wiring.js';
import { compilerNamed } from '../scene/configuration.js';
import { EXIT } from './exit.js';
import { interruptibly } from './interrupt.js';
import { addDeviceOptions, type BackendFlags, parseDuration } from './options.js';
import { warn } from './reporting.js';
import { printJson, type ShaderFlags, shaderOptionsOf, takeShaders } from './shader-options.js';

interface Flags extends ShaderFlags, BackendFlags {
  readonly compiler?: string;
  readonly keep?: string;
}

const EXIT_CODES = { sound: EXIT.ok, faulty: EXIT.fault, unmeasured: EXIT.unable } as const;

async function probe(files: readonly string[], flags: Flags, signal: AbortSignal): Promise<void> {
  const { backend: backends, device, requireHardware, validation, cache, timeout, keep } = flags;
  const compiler = flags.compiler === undefined ? undefined : compilerNamed(flags.compiler);
  const { pipelines } = await readPipelines(files, 'vulkan', await shaderOptionsOf(files, flags));
  const prepared = await Probe.of(
    pipelines.map(({ stages }) => stages),
    { compiler, constants: flags.constant },
  );
  await ensureSetUp();
  await compiler?.version();
  const result = await prepared.run({ backends, device, requireHardware, validation, cache, timeout, signal, warn });
  if (signal.aborted) return;
  process.exitCode = EXIT_CODES[result.verdict];
  if (flags.json) printJson(probeJson(result));
  else process.stdout.write(renderProbe(result, painterFor(process.stdout)));
  if (keep === undefined) return;
  const { keepProbe } = await import('../probe/keep.js');
  const scenes = keepProbe(
    result,
    keep,
    files.map((file) => shaderFileOf(file).file),
  );
  (flags.json ? process.stderr : process.stdout).write(`kept ${scenes.join(' and ') || `the shaders in ${keep}`}\n`);
}

export function define(command: Command): void {
  addDeviceOptions(takeShaders(command))
    .option(
      '--compiler <name>',
      `probe what it makes of the shaders: ${BUILT_IN_COMPILERS.join(', ')}, or one from interstage.config.yaml`,
    )
    .option('--keep <dir>', 'write the probe shaders, and a scene that reproduces the result')
    .option('--no-validation', "turn the APIs' validation off")
    .option('--timeout <time>', 'how long a device may take (default: 60s)', parseDuration)
    .action((files: string[], flags: Flags) =>
      interruptibly(async (signal) => {
        const interrupted = new Promise<void>((done) => signal.addEventListener('abort', () => done()));
        try {
          await Promise.race([probe(files, flags, signal), interrupted]);
        } catch (error) {
          if (!(error instanceof UnreadableShaders)) throw error;
          process.stderr.write(renderDiagnostics(error.diagnostics, painterFor(process.stderr)));
          process.exitCode = EXIT.unable;
        }
      }),
    );
}
