import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { codeOf, Unsupported, UserError } from '../base/errors.js';
import { causeOf, packagePath, systemFailureOf } from '../base/files.js';
import { EXIT } from './exit.js';
import { expandGlobs } from './globs.js';

/** Each has a file of its name here, loaded only when it is called. */
const COMMANDS: Readonly<Record<string, string>> = {
  run: 'run scenes and compare what comes back',
  check: 'check the stage interfaces of one pipeline; needs no GPU',
  reflect: "show each stage's locations and components side by side",
  legalize: 'write shaders whose interfaces are legal on a target',
  probe: 'measure on a device which output reaches each input',
  init: 'write a first scene that passes',
  sweep: 'generate interfaces, run them through a compiler, and shrink the failures',
  diff: 'run shaders with invented inputs on a reference and through a compiler, and compare',
  setup: 'install the drivers and tools that this machine lacks',
  doctor: 'show devices and tools, and try a draw and a dispatch on each backend',
  'merge-reports': 'join the JSON reports of shards and machines',
};

interface CommandFile {
  /** Adds the arguments, the options and the action, which sets `process.exitCode`. */
  define(command: Command): void;
}

async function main(): Promise<void> {
  const { description, version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const program = new Command('interstage').description(description).version(version).exitOverride();
  const [first, second] = process.argv.slice(2);
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name !== (first === 'help' ? second : first)) continue;
    const file: CommandFile = await import(`./${name}.js`);
    file.define(command.hook('preAction', expandGlobs));
  }
  await program.parseAsync();
}

// The command goes on, so that its reports are still written.
let outputLost = false;
process.stdout.on('error', (error) => {
  // A reader such as `head` may leave early; that changes no verdict.
  if (outputLost || codeOf(error) === 'EPIPE') return;
  outputLost = true;
  console.error(`error: cannot write to standard output: ${causeOf(error)}`);
});
// There is nowhere left to say so.
process.stderr.on('error', () => {});
process.on('exit', (code) => {
  if (outputLost && code <= EXIT.fault) process.exitCode = EXIT.unable;
});

function fail(error: unknown): void {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.unable;
  const message = error instanceof UserError || error instanceof Unsupported ? error.message : systemFailureOf(error);
  if (message !== undefined) console.error(`error: ${message}`);
  else if (!(error instanceof CommanderError)) console.error('error: this is a bug in interstage:', error);
}

// A command that waits for what can never come must not end as if all were well.
const stranded = (): void => fail(new Error('the command was left waiting for nothing'));
process.once('beforeExit', stranded);
void main()
  .catch(fail)
  .finally(() => process.off('beforeExit', stranded));
