// Programs from a newer release of Debian than the machine runs. They need that release's C library, so each is started
// by a script, through that release's dynamic loader:
//
//   bin/tint          the script
//   libexec/tint      the program
//   runtime/*.so      not in `lib`, which other programs are given as a search path
//   share/doc/        where its version is read
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { required, UserError } from '../../base/errors.js';
import { entriesOf } from '../environment.js';
import { Apt, machineRelease } from './apt.js';
import { type NewerRelease, OFFERS, type Part } from './parts.js';
import type { Fetched } from './source.js';
import { runStep, say } from './step.js';

/** What our programs link. Tint's package also asks for Mesa and LLVM, but only for its other programs. */
const RUNTIME = /^(libc6|libgcc-s|libstdc\+\+|libabsl|libtinfo|libvkd3d-shader)/;

function launcher(program: string, loader: string): string {
  return `#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
prefix=\${self%/*}/..
exec "$prefix/runtime/${loader}" --library-path '$ORIGIN/../runtime' "$prefix/libexec/${program}" "$@"
`;
}

export async function fetchFromNewerDebian(
  newer: NewerRelease,
  aptGet: string,
  parts: readonly Part[],
  stage: string,
): Promise<Fetched> {
  const own = await machineRelease(aptGet, stage);
  const suite = newer.version !== undefined && own.version >= newer.version ? own.suite : newer.suite;
  const packages = parts.map((part) => OFFERS[part].debian);
  say(`fetching ${packages.join(', ')} from Debian ${suite}`);
  const apt = new Apt(aptGet, stage, { mirror: own.mirror, suite });
  await apt.run('update');
  const libraries = (await apt.additionsFor(packages)).filter((name) => RUNTIME.test(name));
  const [usr, prefix] = [join(stage, 'root/usr'), join(stage, 'prefix')];
  await apt.unpack([...packages, ...libraries], join(stage, 'root'));

  const [runtime = ''] = entriesOf(join(usr, 'lib'), /-linux-gnu/);
  const [loader] = entriesOf(runtime, /^ld-linux.*\.so\.\d$/);
  if (!loader) throw new UserError(`Debian ${suite} has no dynamic loader that interstage knows for this machine`);
  for (const folder of ['bin', 'libexec', 'share']) mkdirSync(join(prefix, folder), { recursive: true });
  rmSync(join(runtime, 'gconv'), { recursive: true, force: true });
  renameSync(runtime, join(prefix, 'runtime'));
  renameSync(join(usr, 'share/doc'), join(prefix, 'share/doc'));
  for (const part of parts) {
    const program = required(OFFERS[part].programs?.[0], `the program of ${part}`);
    renameSync(join(usr, 'bin', program), join(prefix, 'libexec', program));
    writeFileSync(join(prefix, 'bin', program), launcher(program, basename(loader)), { mode: 0o755 });
    // Unstable moves: a program that has come to need another library must not be installed as if it worked.
    const listing = ['--library-path', 'runtime', '--list', join('libexec', program)];
    await runStep(join(prefix, 'runtime', basename(loader)), listing, { cwd: prefix });
  }
  return { prefix, parts };
}
