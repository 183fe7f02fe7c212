// A source and all that it includes, copied into one folder, so that a program finds the same files as we did.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { INCLUDE, type Unit } from './includes.js';

const nameOf = (index: number): string => `interstage-source-${index}`;

/** Each include names its copy. The source itself is called `root`. */
export function copiesOf({ files }: Pick<Unit, 'files'>, root: string): [name: string, text: string][] {
  const copyOf = (index: number): string => (index === 0 ? root : nameOf(index));
  return files.map(({ text, includes }, index) => [
    copyOf(index),
    text.replace(INCLUDE, (directive, quoted, bracketed) => {
      const target = includes.get(quoted ?? bracketed);
      return target === undefined ? directive : `#include "${copyOf(target)}"`;
    }),
  ]);
}

export function copyUnit(unit: Pick<Unit, 'files'>, folder: string, root: string): void {
  for (const [name, text] of copiesOf(unit, root)) writeFileSync(join(folder, name), text);
}

/** A name for the source itself, which `withOriginalNames` also turns back. */
export const ROOT_COPY = nameOf(0);

export function withOriginalNames(message: string, { files }: Pick<Unit, 'files'>): string {
  return message.replace(/(?:[^\s"'(]*[\\/])?interstage-source-(\d+)/g, (name, index) => files[index]?.path ?? name);
}
