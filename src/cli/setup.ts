import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../base/errors.js';
import { partsFor } from '../compilers/setup/ensure.js';
import { type InstallOptions, install, wantedParts } from '../compilers/setup/install.js';
import { EXTRAS, type Extra, findPart, OFFERS } from '../compilers/setup/parts.js';
import { describeLack } from '../compilers/setup/remedy.js';
import { say } from '../compilers/setup/step.js';
import { outdatedParts } from '../compilers/setup/upgrade.js';
import { addBackendChoice, type BackendFlags } from './options.js';

interface SetupFlags extends Omit<InstallOptions, 'parts'>, Pick<BackendFlags, 'backend'> {
  readonly with?: readonly Extra[];
}

function collectExtras(text: string, earlier: readonly Extra[] = []): Extra[] {
  const named = text.split(',').map((name) => {
    const extra = EXTRAS.find((each) => each === name);
    if (!extra) throw new InvalidArgumentError(`The compilers to ask for are ${EXTRAS.join(' and ')}.`);
    return extra;
  });
  return [...new Set([...earlier, ...named])];
}

async function setUp({ backend, with: extras = [], ...flags }: SetupFlags): Promise<void> {
  const options = { ...flags, parts: [...partsFor(backend), ...extras] };
  await install(options);
  for (const part of options.parts) say(`${OFFERS[part].title}: ${findPart(part) ?? 'missing'}`);
  for (const part of outdatedParts(options.parts)) {
    say(`${OFFERS[part].title} is old and stays in use; a current one needs conda-forge or Debian's apt sources`);
  }
  const missing = wantedParts(options);
  if (missing.length > 0) throw new UserError(describeLack(missing));
}

export function define(command: Command): void {
  addBackendChoice(command, 'all')
    .option('--with <compiler>', `also bring ${EXTRAS.join(' or ')}; may be repeated`, collectExtras)
    .addOption(new Option('--from <source>', 'use only this source of packages').choices(['conda', 'debian']))
    .option('--software', 'install a software driver even though the machine has a driver')
    .action(setUp);
}
