// The project's configuration file, which names the commands of the user's own compilers.
//
// It is sought from the working directory and never from a scene's folder: a scene may come with a bug report, and
// nothing that came with it may choose a program to run.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../base/errors.js';
import { decodeText, displayPath, readBytes } from '../base/files.js';
import { builtInCompiler } from '../compilers/built-in.js';
import {
  type CompilerSettings,
  configuredCompiler,
  PLACEHOLDER,
  PLACEHOLDERS,
  programOf,
} from '../compilers/configured.js';
import type { ToolDescription } from '../compilers/describe.js';
import { BUILT_IN_COMPILERS, type CompilerUnderTest, DEFAULT_COMPILER } from '../compilers/under-test.js';
import { STAGES } from '../interface/module.js';
import { language, map } from './definition.js';
import { MAX_SCENE_BYTES } from './limits.js';
import { hint, Place } from './place.js';
import { validate } from './validate.js';
import { parseYaml } from './yaml.js';

const FILE_NAMES = ['interstage.config.yaml', 'interstage.config.json'];
const PROJECT_MARKS = ['.git', 'package.json'];

const command = z.array(z.string().regex(/^[^\0]*$/, 'expected text with no NUL')).min(1);

const configuration = map({
  version: z.literal(1).optional(),
  compilers: z
    .record(
      z.string().regex(/^\w[\w.-]*$/, 'expected a name of letters, digits, dots and dashes'),
      map({
        command,
        from: language,
        to: language,
        flipsY: z.boolean().optional(),
        numbering: z.enum(['kept', 'ordered']).optional(),
        needsFixedConstants: z.boolean().optional(),
        stages: z.array(z.enum(STAGES)).min(1).optional(),
        unsupported: z.string().min(1).optional(),
        vulkanAttributes: z.boolean().optional(),
        shaderModel: z
          .preprocess(
            // YAML reads 6.0 as a number.
            (model) => (typeof model === 'number' ? model.toFixed(1) : model),
            z.string().regex(/^\d[._]\d+$/, 'expected a shader model such as 6.0'),
          )
          .transform((model) => model.replace('.', '_'))
          .optional(),
        version: command.optional(),
      }),
    )
    .optional(),
});

/** In the working directory, or above it as far as the project's root. Outside a project nothing above is trusted. */
function findFile(): string | undefined {
  if (process.env.INTERSTAGE_CONFIG) return resolve(process.env.INTERSTAGE_CONFIG);
  const folders = [process.cwd()];
  for (let at = process.cwd(); at !== dirname(at); at = dirname(at)) folders.push(dirname(at));
  const root = folders.findIndex((folder) => PROJECT_MARKS.some((mark) => existsSync(join(folder, mark))));
  return folders
    .slice(0, Math.max(root, 0) + 1)
    .flatMap((folder) => FILE_NAMES.map((name) => join(folder, name)))
    .find(existsSync);
}

function checkCommand(words: readonly string[], place: Place): void {
  for (const [index, word] of words.entries()) {
    for (const [whole, key = ''] of word.matchAll(PLACEHOLDER)) {
      if (!PLACEHOLDERS.some((known) => known === key)) {
        throw place.at(index).error(`${whole} stands for nothing${hint(key, PLACEHOLDERS)}`);
      }
      if ((key === 'defines' || key === 'includes') && word !== whole)
        throw place.at(index).error(`${whole} must be an argument of its own`);
    }
  }
}

function patternOf(source: string | undefined, place: Place): RegExp | undefined {
  try {
    return source === undefined ? undefined : new RegExp(source, 'i');
  } catch (error) {
    throw place.error(messageOf(error));
  }
}

function readCompilers(file: string): Map<string, CompilerSettings> {
  const { data, origin } = parseYaml(decodeText(readBytes(file, MAX_SCENE_BYTES)), displayPath(file));
  const top = new Place(origin);
  return new Map(
    Object.entries(validate(configuration, data ?? {}, top).compilers ?? {}).map(([name, settings]) => {
      const place = top.at('compilers', name);
      if (name === DEFAULT_COMPILER) throw place.error('is the name of the built-in default translation');
      checkCommand(settings.command, place.at('command'));
      const unsupported = patternOf(settings.unsupported, place.at('unsupported'));
      return [name, { ...settings, unsupported }];
    }),
  );
}

function readConfiguration(): { file?: string; configured: Map<string, CompilerSettings> } {
  const file = findFile();
  try {
    return { file, configured: file ? readCompilers(file) : new Map() };
  } catch (error) {
    // Its line is one of the configuration file, not of the scene that named the compiler.
    throw error instanceof UserError ? new UserError(error.message) : error;
  }
}

/** For `doctor`. One that is missing is no fault of the machine: it may not have been built yet. */
export function describeConfigured(): Promise<ToolDescription[]> {
  const { file = '', configured } = readConfiguration();
  return Promise.all(
    [...configured].map(async ([name, settings]) => {
      const about = { name, purpose: `--compiler ${name}`, optional: true };
      try {
        const version = await configuredCompiler(name, settings, dirname(file)).version();
        return { ...about, version, path: programOf(name, settings.command, dirname(file)) };
      } catch (error) {
        return { ...about, remedy: messageOf(error) };
      }
    }),
  );
}

/** Undefined for the default translation. A configured compiler takes the place of a built-in one of its name. */
export function compilerNamed(name: string): CompilerUnderTest | undefined {
  if (name === DEFAULT_COMPILER) return undefined;
  const { file, configured } = readConfiguration();
  const settings = configured.get(name);
  if (file && settings) return configuredCompiler(name, settings, dirname(file));
  const builtIn = BUILT_IN_COMPILERS.find((each) => each === name);
  if (builtIn) return builtInCompiler(builtIn);
  const where = file ? `is not in ${displayPath(file)}` : `there is no ${FILE_NAMES[0]} here to define it`;
  const choices = hint(name, [...new Set([DEFAULT_COMPILER, ...BUILT_IN_COMPILERS, ...configured.keys()])]);
  throw new UserError(`the compiler ${JSON.stringify(name)} is not built in, and ${where}${choices}`);
}
