import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';

export const compilers = createCompilers({ cache: false });

/** Writes the files in a new folder, and returns a function from a name to its path. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'shaders é '));
  // On Windows a process that has just ended may hold its working folder a little longer.
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 20 }));
  const at = (name = '') => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content, { mode: 0o755 });
  }
  return at;
}

export function setVariable(name: string, value: string | undefined) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function putOnPath(folder: string) {
  setVariable('PATH', `${folder}${delimiter}${process.env.PATH}`);
}

/** A Node script that stands in for a program, under both of the names that a platform may look for. */
export function program(name: string, body: string) {
  const text = `#!${process.execPath}\nconst fs = require('fs'); const args = process.argv.slice(2);\n${body}`;
  return { [`bin/${name}`]: text, [`bin/${name}.js`]: text };
}

/** Each module that the source gives, as `spirv-dis` prints it, once `spirv-val` has accepted it. */
export async function listings(source, using = compilers): Promise<string[]> {
  const modules = await using.compile(source);
  return Promise.all(
    modules.map(async ({ code }) => {
      const complaint = await compilers.validate(code as Uint32Array);
      if (complaint) throw new Error(complaint);
      return compilers.disassemble(code as Uint32Array);
    }),
  );
}

export const fragment = (value: string, head = '') =>
  `#version 450\n${head}\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(${value}); }\n`;
