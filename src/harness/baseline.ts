// What is known not to pass on each device.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { makeFolder, writeAtomically, writeFailure } from '../base/files.js';
import { realPath } from '../base/output.js';
import { withLock } from '../compilers/setup/lock.js';
import { BACKENDS, type Backend, type Device } from '../job/runner.js';
import { readJsonFile } from './json-file.js';
import { compareText, type Result, STATUSES, type Status } from './result.js';

const baselineShape = z.strictObject({
  version: z.literal(1),
  devices: z.array(
    z.strictObject({
      backend: z.enum(BACKENDS),
      device: z.string(),
      driver: z.string().optional(),
      scenes: z.record(z.string(), z.enum(STATUSES)),
    }),
  ),
});

interface Section {
  readonly backend: Backend;
  readonly device: string;
  /** Absent: any driver. */
  readonly driver?: string;
  readonly scenes: Map<string, Status>;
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

  /** The section for this very driver; failing that the device's last, so that a new driver shows what it changed. */
  #sectionFor(backend: Backend, { name, driver }: Device): Section | undefined {
    const sections = this.#sections.filter((each) => each.backend === backend && each.device === name);
    return sections.find((each) => each.driver === driver) ?? sections.at(-1);
  }

  /** From the baseline's folder, so that it serves in any working directory. */
  #keyOf(scene: string): string {
    return relative(dirname(this.file), scene).replaceAll(sep, '/').normalize();
  }

  knows(backend: Backend, device: Device): boolean {
    return this.#sectionFor(backend, device) !== undefined;
  }

  expected({ scene, backend, device }: Pick<Result, 'scene' | 'backend' | 'device'>): Status {
    return this.#sectionFor(backend, device)?.scenes.get(this.#keyOf(scene)) ?? 'pass';
  }

  /** Other runs may have updated the file since this one began, so it is read again under a lock. */
  async update(results: readonly Result[]): Promise<void> {
    try {
      const real = realPath(resolve(this.file));
      makeFolder(dirname(real));
      await withLock(
        join(dirname(real), `.${basename(real)}.interstage-lock`),
        () => {},
        async () => this.#record(results),
      );
    } catch (error) {
      throw writeFailure(this.file, error);
    }
  }

  /** Scenes that were not run keep their entries, and so does a flake: one run cannot show that it is mended. */
  #record(results: readonly Result[]): void {
    this.#sections = readSections(this.file, true);
    for (const { scene, backend, device, status } of results.filter(({ missingTool }) => !missingTool)) {
      let section = this.#sectionFor(backend, device);
      if (!section || (section.driver ?? device.driver) !== device.driver) {
        section = { backend, device: device.name, driver: device.driver, scenes: new Map(section?.scenes) };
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
