// Shrinks a SPIR-V module with spirv-reduce, while we decide which of its attempts still show a fault.
import { spawn } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { adopt, killTree, OWN_GROUP } from '../base/process-tree.js';
import { commandFor, NO_CONSOLE, prepend } from './environment.js';
import { environmentFor, inScratch, toolNamed } from './tool.js';
import { contentOf, wordsOf } from './words.js';

/** spirv-reduce runs it for each attempt. It asks us on the streams that it inherits, and exits with our answer. */
const ASK = `const fs = require('node:fs');
const answer = Buffer.of(1);
fs.writeSync(1, '\\nask ' + process.argv[2] + '\\n');
fs.readSync(0, answer);
process.exit(answer[0]);
`;

/** Ends when spirv-reduce does, or when `signal` aborts. The last module that `isInteresting` took is the smallest. */
export function reduceSpirv(
  words: Uint32Array,
  isInteresting: (words: Uint32Array) => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  const tool = toolNamed('spirv-reduce');
  return inScratch(async (cwd) => {
    writeFileSync(join(cwd, 'input.spv'), contentOf(words));
    writeFileSync(join(cwd, 'ask.cjs'), ASK);
    const env = environmentFor(tool);
    // spirv-reduce gives its test to a shell, so the test has fixed words alone, and no path.
    prepend(env, 'PATH', [dirname(process.execPath)]);
    const args = [
      '--scalar-block-layout',
      '--step-limit=100000',
      'input.spv',
      '-o',
      'output.spv',
      '--',
      'node',
      'ask.cjs',
    ];
    const child = spawn(...commandFor(tool.path, args), {
      cwd,
      env,
      ...NO_CONSOLE,
      detached: OWN_GROUP,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    adopt(child);
    const ended = new Promise((resolve) => child.on('error', resolve).on('close', resolve));
    child.stdin.on('error', () => {});
    const stop = (): void => (child.pid && child.exitCode === null ? killTree(child.pid) : undefined);
    signal.addEventListener('abort', stop);
    try {
      for await (const line of createInterface(child.stdout)) {
        const [, name] = /^ask (temp_\d+\.spv)$/.exec(line) ?? [];
        if (signal.aborted) break;
        if (!name) continue;
        const attempt = wordsOf(readFileSync(join(cwd, name)));
        rmSync(join(cwd, name));
        child.stdin.write(Buffer.of((await isInteresting(attempt)) ? 0 : 1));
      }
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      child.stdout.resume();
      await ended;
    }
  });
}
