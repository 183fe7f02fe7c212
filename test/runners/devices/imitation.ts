// Builds the imitating driver, and gives the variables that choose it.
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { installedDriver } from '../../../src/compilers/setup/parts.js';
import { execute, once, vulkanHeaders } from './install.js';

const SOURCES = ['driver.c', 'traits.c', 'imitation.h'].map((name) => join(import.meta.dirname, name));

/** Two copies, so that the loader can find two equal devices. */
async function build(into: string) {
  mkdirSync(into);
  const flags = ['-shared', '-fPIC', '-fvisibility=hidden', '-Wall', '-Werror', `-I${await vulkanHeaders()}`];
  await execute('gcc', [...flags, '-o', join(into, 'first.so'), ...SOURCES.slice(0, 2), '-ldl']);
  copyFileSync(join(into, 'first.so'), join(into, 'second.so'));
  for (const [name, library, is_portability_driver] of [
    ['first', 'first', false],
    ['second', 'second', false],
    ['portability', 'first', true],
  ]) {
    const ICD = { library_path: `./${library}.so`, api_version: '1.4.0', is_portability_driver };
    writeFileSync(join(into, `${name}.json`), JSON.stringify({ file_format_version: '1.0.1', ICD }));
  }
}

/** The library of the lavapipe that set-up installed, or else the system's. */
function lavapipe() {
  const manifest = installedDriver();
  if (!manifest) return 'libvulkan_lvp.so';
  return resolve(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).ICD.library_path);
}

export interface Imitation {
  readonly traits?: readonly ('discrete' | 'portability' | 'least-limits' | 'least-features')[];
  /** The x of Vulkan 1.x. */
  readonly minor?: number;
  /** Extensions to hide. */
  readonly without?: readonly string[];
  /** A command that returns `result`, after it has logged `words`. */
  readonly failure?: { readonly command: string; readonly result: number; readonly words?: string };
  readonly twice?: boolean;
}

export async function imitate({ traits = [], minor, without, failure, twice }: Imitation) {
  const digest = createHash('sha256').update(SOURCES.map((path) => readFileSync(path)).join());
  const folder = await once(`imitation-${digest.digest('hex').slice(0, 16)}`, build);
  const manifests = traits.includes('portability') ? ['portability'] : twice ? ['first', 'second'] : ['first'];
  const variables = {
    VK_DRIVER_FILES: manifests.map((name) => join(folder, `${name}.json`)).join(delimiter),
    IMITATE_OVER: lavapipe(),
    IMITATE: traits,
    IMITATE_MINOR: minor,
    IMITATE_WITHOUT: without,
    IMITATE_FAILURE: failure?.command,
    IMITATE_RESULT: failure?.result,
    IMITATE_WORDS: failure?.words,
  };
  const given = Object.entries(variables).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}

const MAINTENANCE = ['VK_KHR_maintenance4', 'VK_KHR_maintenance5'];

export const IMITATIONS = {
  'a discrete GPU': { traits: ['discrete'], minor: 3 },
  'a portability subset': { traits: ['portability'], minor: 2, without: MAINTENANCE },
  'Vulkan 1.1 with the least limits': { traits: ['least-limits'], minor: 1, without: MAINTENANCE },
  'Vulkan 1.1 with the least of everything': { traits: ['least-limits', 'least-features'], minor: 1 },
  'Vulkan 1.3 with the least of everything': { traits: ['least-limits', 'least-features'], minor: 3 },
} satisfies Record<string, Imitation>;
