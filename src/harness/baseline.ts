// What is known not to pass on each device, through each compiler.
import { existsSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../base/files.js';
import { DEFAULT_COMPILER } from '../compilers/under-test.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import { readJsonFile, whileLocked } from './json-file.js';
import { type CompilerUse, compareText, type Result, STATUSES, type Status } from './result.js';

const baselineShape = z.strictObject({
  version: z.literal(1),
  devices: z.array(
    z.strictObject({
      backend: z.enum(BACKENDS),
      device: z.string(),
      driver: z.string().optional(),
      compiler: z.string().optional(),
      compilerVersion: z.string().optional(),
      scenes: z.record(z.string(), z.enum(STATUSES)),
    }),
  ),
});

interface Section {
  readonly backend: Backend;
  readonly device: string;
  /** Absent: any driver. */
  readonly driver?: string;
  /** Absent: the default translation. */
  readonly compiler?: string;
  /** Absent: any version. */
  readonly compilerVersion?: string;
  readonly scenes: Map<string, Status>;
}

/** What a section is about. */
type Subject = Pick<Result, 'backend' | 'device' | 'compiler'>;

/** `--compiler interstage` shares the sections of a run with no compiler. */
function testedIn({ compiler }: Subject): CompilerUse | undefined {
  return compiler?.name === DEFAULT_COMPILER ? undefined : compiler;
}

function hasVersionOf(subject: Subject, { compilerVersion }: Section): boolean {
  return compilerVersion === undefined || compilerVersion === testedIn(subject)?.version;
}

function readSections(file: string, mayBeMissing: boolean): Section[] {
  const devices = mayBeMissing && !existsSync(file) ? [] : readJsonFile(file, 'a baseline', baselineShape).devices;
  return devices.map((each) => ({ ...each, scenes: new Map(Object.entries(each.scenes)) }));
}

export class Baseline {
  readonly file: string;
  #sections: Section[];

  /** One that is about to be written need not exist. */
  constructor(file: string, { toUpdate = false } = {}) {
    this.file = file;
    this.#sections = readSections(file, toUpdate);
  }

  /** That of this very version and driver; failing that the last, so that a new one shows what it changed. */
  #sectionFor(subject: Subject): Section | undefined {
    const { backend, device } = subject;
    const compiler = testedIn(subject);
    const all = this.#sections.filter(
      (each) => each.backend === backend && each.device === device.name && each.compiler === compiler?.name,
    );
    const versioned = all.filter((each) => each.compilerVersion === compiler?.version);
    const fitting = versioned.length > 0 ? versioned : all.filter((each) => hasVersionOf(subject, each));
    const hasDriver = (each: Section): boolean => each.driver === device.driver;
    return fitting.find(hasDriver) ?? fitting.at(-1) ?? all.findLast(hasDriver) ?? all.at(-1);
  }

  /** From the baseline's folder, so that it serves in any working directory. */
  #keyOf(scene: string): string {
    return relative(dirname(this.file), scene).replaceAll(sep, '/').normalize();
  }

  /** What to tell the user where it has no section that was made for this. */
  warningFor(subject: Subject): string | undefined {
    const [section, compiler] = [this.#sectionFor(subject), testedIn(subject)];
    if (section && hasVersionOf(subject, section)) return undefined;
    const lack = `the baseline has nothing on ${subject.device.name} under ${subject.backend}`;
    if (!section) return `${lack}${compiler ? ` through ${compiler.name}` : ''}, so every scene must pass there`;
    return `${lack} through ${compiler?.name} (${compiler?.version}), so its entries for ${section.compilerVersion} are used`;
  }

  expected(result: Subject & Pick<Result, 'scene'>): Status {
    return this.#sectionFor(result)?.scenes.get(this.#keyOf(result.scene)) ?? 'pass';
  }

  /** Other runs may have updated the file since this one began, so it is read again under a lock. */
  update(results: readonly Result[]): Promise<void> {
    return whileLocked(this.file, () => this.#record(results));
  }

  /** Scenes that were not run keep their entries, and so does a flake: one run cannot show that it is mended. */
  #record(results: readonly Result[]): void {
    this.#sections = readSections(this.file, true);
    for (const result of results.filter(({ missingTool }) => !missingTool)) {
      const { scene, backend, device, status } = result;
      let section = this.#sectionFor(result);
      if (!section || (section.driver ?? device.driver) !== device.driver || !hasVersionOf(result, section)) {
        const { name: compiler, version: compilerVersion } = testedIn(result) ?? {};
        const scenes = new Map(section?.scenes);
        section = { backend, device: device.name, driver: device.driver, compiler, compilerVersion, scenes };
        this.#sections.push(section);
      }
      const key = this.#keyOf(scene);
      if (section.scenes.get(key) === 'flake') continue;
      if (status === 'pass') section.scenes.delete(key);
      else section.scenes.set(key, status);
    }
    const devices = this.#sections.map(({ scenes, ...section }) => ({
      ...section,
      scenes: Object.fromEntries([...scenes].sort(([a], [b]) => compareText(a, b))),
    }));
    writeAtomically(this.file, `${JSON.stringify({ version: 1, devices }, null, 2)}\n`);
  }
}
