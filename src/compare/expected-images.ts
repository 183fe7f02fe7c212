import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { backslashHint, displayPath, isInside } from '../base/files.js';
import { isLink, realPath, writeInside } from '../base/output.js';
import type { PictureExpectation } from './expectation.js';
import { comparePicture, type ImageMismatch, incomparable, likenessOf } from './image.js';
import { encodePng, type Picture, readPng } from './png.js';

const FOLDER = 'expected-images';

/** The nearest at or above the scene; beside it if there is none. */
export function expectedImagesFor(sceneFile: string): string {
  const home = dirname(resolve(sceneFile));
  for (let folder = home; ; folder = dirname(folder)) {
    if (existsSync(resolve(folder, FOLDER))) return resolve(folder, FOLDER);
    if (folder === dirname(folder)) return resolve(home, FOLDER);
  }
}

export type PictureComparer = (
  expectation: PictureExpectation,
  bytes: Uint8Array,
) => Promise<ImageMismatch | undefined>;

const pathOf = ({ folder, file }: PictureExpectation): string => resolve(folder, file);

const compareWithFile: PictureComparer = async (expectation, bytes) => {
  const path = pathOf(expectation);
  if (existsSync(path)) return comparePicture(expectation, bytes, await readPng(path));
  const cause = `the expected image ${displayPath(path)} is missing${backslashHint(expectation.file) || '; --update writes it'}`;
  return incomparable(expectation, cause, { actual: likenessOf(expectation, bytes) });
};

/** The folder comes with the scene, so it may not be a link either. */
function checkUpdatable(expectation: PictureExpectation): void {
  const { folder, file } = expectation;
  const [path, hint] = [pathOf(expectation), backslashHint(file)];
  if (hint && !existsSync(path)) throw new UserError(`--update will not write ${displayPath(path)}${hint}`);
  const rule = `--update writes only inside ${displayPath(folder)}`;
  if (isLink(folder)) throw new UserError(`${rule}, and that must be a folder, not a link`);
  if (!isInside(realPath(folder), realPath(path))) throw new UserError(`${rule}, and ${path} leads outside`);
}

export interface Update {
  /** The images that were written. */
  readonly written: readonly string[];
  /** Those that were not, because the scene failed. */
  readonly withheld: readonly string[];
}

/** The expected images of one run. */
export class ExpectedImages {
  readonly #update: boolean;
  /** Under `--update` the first scene to pass settles an image. The rest are held to that, so backends must agree. */
  readonly #settled = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(update: boolean = false) {
    this.#update = update;
  }

  /** `judge` compares all of one scene's expectations, and says if they were met. Only then is anything written. */
  async use(judge: (compare: PictureComparer) => Promise<boolean>): Promise<Update> {
    if (!this.#update) return judge(compareWithFile).then(() => ({ written: [], withheld: [] }));
    // One scene at a time, so that no two settle the same image.
    const turn = this.#queue.then(() => this.#updateBy(judge));
    this.#queue = turn.catch(() => {});
    return turn;
  }

  async #updateBy(judge: (compare: PictureComparer) => Promise<boolean>): Promise<Update> {
    const drafts = new Map<string, { folder: string; picture: Picture }>();
    const passed = await judge(async (expectation, bytes) => {
      const path = pathOf(expectation);
      if (this.#settled.has(path)) return compareWithFile(expectation, bytes);
      let picture = drafts.get(path)?.picture;
      if (!picture) {
        const old = await readPng(path).catch(() => undefined);
        if (old && !comparePicture(expectation, bytes, old)) return void this.#settled.add(path);
        checkUpdatable(expectation);
        picture = likenessOf(expectation, bytes, old);
        drafts.set(path, { folder: expectation.folder, picture });
      }
      return comparePicture(expectation, bytes, picture);
    });
    const paths = [...drafts.keys()].map(displayPath);
    if (!passed) return { written: [], withheld: paths };
    const files = [...drafts].map(async ([path, { folder, picture }]) => ({
      folder,
      path,
      content: await encodePng(picture),
    }));
    writeInside(await Promise.all(files));
    for (const path of drafts.keys()) this.#settled.add(path);
    return { written: paths, withheld: [] };
  }
}
