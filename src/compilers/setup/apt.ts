// apt with its lists and its cache in a folder of ours, so that it needs no root.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../base/errors.js';
import { entriesOf } from '../environment.js';
import { runStep } from './step.js';

const DEBIAN_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** A release of Debian on the mirror that the machine uses. */
export interface Release {
  readonly mirror: string;
  readonly suite: string;
  /** In Debian's words, such as `arm64`. Default: the machine's. */
  readonly architecture?: string;
}

export class Apt {
  readonly #program: string;
  readonly #options: readonly string[];
  /** Where packages are downloaded. */
  readonly debs: string;

  /** It has the machine's sources and knows what is installed; with a release, it has that alone and knows nothing. */
  constructor(program: string, folder: string, release?: Release) {
    this.#program = program;
    this.debs = join(folder, 'debs');
    for (const name of ['lists/partial', 'cache/archives/partial', 'debs', 'none']) {
      mkdirSync(join(folder, name), { recursive: true });
    }
    const write = (name: string, text: string): string => {
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    };
    // The system's hooks would clean the system's own cache after our update.
    const cleared = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map((hook) => `APT::Update::${hook}`);
    const settings = [`Dir::State::Lists=${join(folder, 'lists')}`, `Dir::Cache=${join(folder, 'cache')}`];
    settings.push('Acquire::Languages=none');
    if (release) {
      const { mirror, suite, architecture } = release;
      const key = existsSync(DEBIAN_KEYRING) ? `[signed-by=${DEBIAN_KEYRING}] ` : '';
      cleared.push('APT::Default-Release', 'APT::Architectures');
      settings.push(
        `Dir::Etc::SourceList=${write('sources.list', `deb ${key}${mirror} ${suite} main\n`)}`,
        `Dir::Etc::Preferences=${write('preferences', '')}`,
        `Dir::State::status=${write('status', '')}`,
        ...['SourceParts', 'PreferencesParts'].map((parts) => `Dir::Etc::${parts}=${join(folder, 'none')}`),
        ...(architecture ? [`APT::Architecture=${architecture}`, `APT::Architectures::=${architecture}`] : []),
      );
    }
    const config = write('apt.conf', cleared.map((name) => `#clear ${name};\n`).join(''));
    this.#options = ['-c', config, ...settings.flatMap((setting) => ['-o', setting])];
  }

  run(...args: string[]): Promise<string> {
    return runStep(this.#program, [...this.#options, ...args], { cwd: this.debs, progress: /^(Get:|Err:|Fetched )/ });
  }

  offers(name: string): Promise<boolean> {
    return this.run('download', '--print-uris', name).then(Boolean, () => false);
  }

  /** What installing these would add. A package that would only be upgraded is left out. */
  async additionsFor(names: readonly string[]): Promise<string[]> {
    const plan = await this.run('install', '--simulate', '--no-install-recommends', ...names);
    return Array.from(plan.matchAll(/^Inst (\S+) \(/gm), ([, name = '']) => name);
  }

  /** Downloads the packages, and lays their files out under `root`. */
  async unpack(names: readonly string[], root: string): Promise<void> {
    await this.run('download', ...names);
    for (const name of names) {
      const debs = entriesOf(this.debs).filter((deb) => deb.startsWith(join(this.debs, `${name}_`)));
      for (const deb of debs) await runStep('dpkg', ['-x', deb, root], { cwd: this.debs });
    }
  }
}

const DEBIAN_INDEXES = [
  ...['indextargets', '--format', 'release $(REPO_URI) $(CODENAME) $(VERSION)'],
  ...['Origin: Debian', 'Label: Debian', 'Component: main', 'Created-By: Packages'],
];

/** The release of Debian that the machine's own sources name. Testing and unstable have an infinite `version`. */
export async function machineRelease(program: string, folder: string): Promise<Release & { version: number }> {
  const firstIn = (listing: string): string[] | undefined => /^release (\S+) ([a-z]+) (.*)$/m.exec(listing)?.slice(1);
  let found = firstIn(await runStep(program, DEBIAN_INDEXES, { cwd: folder }));
  if (!found) {
    // Only a source's lists tell whose it is, and a container often has none.
    const apt = new Apt(program, join(folder, 'own'));
    await apt.run('update');
    found = firstIn(await apt.run(...DEBIAN_INDEXES));
  }
  if (!found) throw new UserError("none of this machine's apt sources is a mirror of Debian");
  const [mirror = '', suite = '', version = ''] = found;
  return { mirror, suite, version: Number.parseInt(version, 10) || Number.POSITIVE_INFINITY };
}
