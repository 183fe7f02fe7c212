import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { lower } from '../../src/amber/lower.js';
import { parseAmber } from '../../src/amber/parse.js';

export const FOLDER = fileURLToPath(new URL('files', import.meta.url));
export const FILES = readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), 'utf8')] as const);

/** A folder that goes when the test file ends, and a way to put files in it. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'amber é '));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name: string, content: string | Uint8Array) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}

/** `body` starts on line 2. */
export const testCaseOf = async (body: string, file = 't.amber') => lower(await parseAmber(file, `#!amber\n${body}`));

export const COMPUTE = 'SHADER compute c GLSL\n#version 450\nvoid main() {}\nEND\n';
