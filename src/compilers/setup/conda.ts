import { join } from 'node:path';
import { UserError } from '../../base/errors.js';
import { OFFERS, type Part } from './parts.js';
import type { Fetched } from './source.js';
import { runStep, StepError, say } from './step.js';

/** How micromamba's solver names a package that the channel lacks: `spirv-cross =* * does not exist`. */
const ABSENT = /([a-z][\w.-]*) +(?:=\* \* )?does not exist/g;

export function condaPackageOf(part: Part): string | undefined {
  return part === 'driver' && process.platform === 'darwin' ? 'moltenvk' : OFFERS[part].conda;
}

export async function fetchFromConda(micromamba: string, parts: readonly Part[], stage: string): Promise<Fetched> {
  const packages = parts.flatMap((part) => condaPackageOf(part) ?? []);
  const prefix = join(stage, 'prefix');
  say(`fetching ${packages.join(', ')} from conda-forge`);
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...packages];
  try {
    await runStep(micromamba, args, {
      cwd: stage,
      // Its own package cache, so that an interruption leaves nothing half-written in the user's.
      env: { MAMBA_ROOT_PREFIX: join(stage, 'root'), CONDA_PKGS_DIRS: join(stage, 'pkgs') },
      progress: /Total download|\d\s?[kM]B @|^Transaction /,
    });
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    // A mirror of the channel may hold only some of it, and one absent package fails them all.
    const absent = Array.from(error.output.matchAll(ABSENT), ([, name]) => name);
    const rest = parts.filter((part) => !absent.includes(condaPackageOf(part)));
    if (rest.length === parts.length) throw error;
    const lack = `conda-forge has no ${packages.filter((name) => absent.includes(name)).join(', ')} for this machine`;
    if (rest.length === 0) throw new UserError(lack);
    say(lack);
    return fetchFromConda(micromamba, rest, stage);
  }
  // On Windows, conda keeps what is not Python's one folder down.
  return { prefix: process.platform === 'win32' ? join(prefix, 'Library') : prefix, parts };
}
