// Unpacks packages from the machine's own apt sources.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../../base/errors.js';
import { entriesOf } from '../environment.js';
import { Apt } from './apt.js';
import { OFFERS, type Part } from './parts.js';
import type { Fetched } from './source.js';
import { runStep, say } from './step.js';

/** Dawn refuses the lavapipe of Debian 12 and takes SwiftShader, which Debian ships only inside Chromium. */
const SWIFTSHADER_PACKAGE = 'chromium-common';
const MESA_WITHOUT_SWIFTSHADER = 24;

async function finishDriver(apt: Apt, prefix: string, stage: string): Promise<void> {
  // The machine's own GPU drivers stay in charge of its GPUs.
  const manifests = join(prefix, 'share/vulkan/icd.d');
  for (const other of entriesOf(manifests, /^(?!lvp_)/)) rmSync(other);
  const [deb = ''] = entriesOf(apt.debs, /^mesa-vulkan-drivers_/);
  const mesa = Number.parseInt(basename(deb).split('_')[1] ?? '', 10);
  if (mesa >= MESA_WITHOUT_SWIFTSHADER) return;
  if (!(await apt.offers(SWIFTSHADER_PACKAGE))) {
    say(`Dawn may refuse lavapipe ${mesa}, and apt has no SwiftShader; micromamba would bring a newer lavapipe`);
    return;
  }
  say(`fetching SwiftShader from ${SWIFTSHADER_PACKAGE}, for Dawn`);
  await apt.unpack([SWIFTSHADER_PACKAGE], join(stage, 'chromium'));
  const chromium = join(stage, 'chromium/usr/lib/chromium');
  renameSync(join(chromium, 'libvk_swiftshader.so'), join(prefix, 'lib/libvk_swiftshader.so'));
  renameSync(join(chromium, 'vk_swiftshader_icd.json'), join(manifests, 'vk_swiftshader_icd.json'));
}

export async function fetchFromDebian(aptGet: string, wanted: readonly Part[], stage: string): Promise<Fetched> {
  const packagesOf = (parts: readonly Part[]): string[] => parts.map((part) => OFFERS[part].debian);
  const apt = new Apt(aptGet, stage);
  say(`fetching ${packagesOf(wanted).join(', ')} with apt-get`);
  await apt.run('update');
  const parts: Part[] = [];
  for (const part of wanted) if (await apt.offers(OFFERS[part].debian)) parts.push(part);
  if (parts.length === 0) throw new UserError(`apt-get finds none of ${packagesOf(wanted).join(', ')}`);
  const libraries = (await apt.additionsFor(packagesOf(parts))).filter((name) => name.startsWith('lib'));
  const root = join(stage, 'root');
  await apt.unpack([...new Set([...packagesOf(parts), ...libraries])], root);
  // Up to Debian 12, some libraries go in /lib.
  if (existsSync(join(root, 'lib'))) await runStep('cp', ['-a', 'lib', 'usr'], { cwd: root });
  const prefix = join(root, 'usr');
  if (parts.includes('driver')) await finishDriver(apt, prefix, stage);
  return { prefix, parts };
}
