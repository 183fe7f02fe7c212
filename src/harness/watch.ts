// Notices changes by polling, which behaves alike on every system, in containers and on network drives.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { decodeText, readBytes } from '../base/files.js';
import { gatherUnit } from '../compilers/includes.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { ScriptShader } from '../prepare/script.js';
import { SceneError, type TestCase } from '../scene/scene.js';

const INTERVAL = 250;

/** Polling a large suite takes at most a tenth of a core. */
const REST_FACTOR = 9;

function stampOf(path: string): string {
  try {
    const { mtimeMs, ctimeMs, size } = statSync(path);
    return `${mtimeMs} ${ctimeMs} ${size}`;
  } catch {
    return 'missing';
  }
}

function filesOf({ file, content, language, includePaths }: ScriptShader): string[] {
  try {
    const text = typeof content === 'string' ? content : decodeText(content ?? readBytes(file, MAX_SHADER_BYTES));
    return gatherUnit({ file, text }, { imports: language === 'slang', includePaths }).files.map(({ path }) => path);
  } catch {
    return [file];
  }
}

function filesOfTrial({ script, expectations, files = [] }: TestCase): string[] {
  const shaders = new Set(script.commands.flatMap((command) => ('shaders' in command ? command.shaders : [])));
  const pictures = expectations.flatMap((each) => (each.kind === 'picture' ? [resolve(each.folder, each.file)] : []));
  return [...files, ...[...shaders].flatMap(filesOf), ...pictures];
}

export class Watcher {
  /** For each scene, its files as they were when it last ran. */
  readonly #stamps = new Map<string, Map<string, string>>();

  /** Call it before the scenes are read, so that an edit during the run is not lost. */
  begin(scenes: readonly string[]): void {
    for (const scene of scenes) {
      const known = [scene, ...(this.#stamps.get(scene)?.keys() ?? [])];
      this.#stamps.set(scene, new Map(known.map((file) => [file, stampOf(file)])));
    }
  }

  note(scene: string, loaded: TestCase | SceneError): void {
    const stamps = this.#stamps.get(scene);
    for (const file of loaded instanceof SceneError ? loaded.files : filesOfTrial(loaded)) {
      if (!stamps?.has(file)) stamps?.set(file, stampOf(file));
    }
  }

  #hasChanged(scene: string): boolean {
    const stamps = this.#stamps.get(scene);
    return !stamps || [...stamps].some(([file, stamp]) => stampOf(file) !== stamp);
  }

  /** The scenes that are new or whose files have changed, once there are any; none if `signal` aborts. */
  async changes(find: () => readonly string[], signal: AbortSignal): Promise<string[]> {
    for (let rest = INTERVAL; !signal.aborted; ) {
      await setTimeout(rest, undefined, { signal }).catch(() => {});
      const began = performance.now();
      const changed = find().filter((scene) => this.#hasChanged(scene));
      if (changed.length > 0 && !signal.aborted) return changed;
      rest = Math.max(INTERVAL, REST_FACTOR * (performance.now() - began));
    }
    return [];
  }
}
