// Writes the JSON Schema of a scene, and the API's types for one, from the parser's definition: `npm run schema`.
// The types are spelt out so that using them needs no zod. With --check it writes nothing, and exits 1 if either is stale.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { toJSONSchema } from 'zod';
import { packagePath } from '../dist/src/base/files.js';
import { sceneDefinition } from '../dist/src/scene/definition.js';
import { shareDefinitions, singular } from './share-definitions.js';

/** Draft 7 is what every editor reads. */
const schema = {
  title: 'interstage scene',
  ...toJSONSchema(sceneDefinition, { target: 'draft-7', io: 'input', unrepresentable: 'any' }),
};

/** A longer list of words gets a name. */
const LONGEST_INLINE_ENUM = 4;
/** The name of each declaration, by its body. */
const declared = new Map();

function declare(trail, body) {
  if (declared.has(body)) return declared.get(body);
  const words = trail.map((key) => key[0].toUpperCase() + key.slice(1));
  const taken = new Set(declared.values());
  const names = words.map((_, count) => `Scene${words.slice(-1 - count).join('')}`);
  const name = names.find((each) => !taken.has(each)) ?? `${names.at(-1)}${declared.size}`;
  declared.set(body, name);
  return name;
}

const literal = (value) => JSON.stringify(value);

/** A longer list is written as products of first and last parts, such as `${'r8' | 'rg8'}${'unorm' | 'uint'}`. */
const LONGEST_PLAIN_ENUM = 32;

function productsOf(words, pattern) {
  const split = words.map((word) => pattern.exec(word).slice(1));
  const union = (parts) => parts.map(literal).join(' | ');
  const tailsOf = (head) => union(split.filter(([each]) => each === head).map(([, tail]) => tail));
  const heads = [...new Set(split.map(([head]) => head))];
  return [...new Set(heads.map(tailsOf))]
    .map((tails) => `\`\${${union(heads.filter((head) => tailsOf(head) === tails))}}\${${tails}}\``)
    .join(' | ');
}

/** Formats part after their last digit, and vertex formats before their first. */
function unionOf(words) {
  if (words.length <= LONGEST_PLAIN_ENUM) return words.map(literal).join(' | ');
  return [/^(.*?)(\D*)$/, /^(\D*)(.*)$/]
    .map((pattern) => productsOf(words, pattern))
    .sort((a, b) => a.length - b.length)[0];
}

function membersOf({ properties, required = [] }, trail) {
  const members = Object.entries(properties).map(([key, member]) => {
    const comment = member.description ? `/** ${member.description} */\n` : '';
    return `${comment}readonly ${key}${required.includes(key) ? '' : '?'}: ${typeOf(member, [...trail, key])};`;
  });
  return `{\n${members.join('\n')}\n}`;
}

function typeOf(node, trail) {
  // JSON has no 64-bit integers, but code has.
  if (node.anyOf?.some((form) => form.enum?.includes('NaN'))) {
    return declare(['value'], ['bigint', ...node.anyOf.map((form) => typeOf(form, trail))].join(' | '));
  }
  if (node.anyOf) return node.anyOf.map((form) => typeOf(form, trail)).join(' | ');
  if ('const' in node) return literal(node.const);
  if (node.enum) {
    const union = unionOf(node.enum);
    return node.enum.length > LONGEST_INLINE_ENUM ? declare(trail, union) : union;
  }
  if (Array.isArray(node.type)) return node.type.map((type) => typeOf({ ...node, type }, trail)).join(' | ');
  if (node.properties) return declare(trail, membersOf(node, trail));
  if (node.type === 'object') return `Readonly<Record<string, ${typeOf(node.additionalProperties, singular(trail))}>>`;
  if (Array.isArray(node.items)) return `readonly [${node.items.map((item) => typeOf(item, trail))}]`;
  if (node.type === 'array') return `readonly (${typeOf(node.items, singular(trail))})[]`;
  if (node.type === 'integer') return 'number';
  if (['string', 'number', 'boolean', 'null'].includes(node.type)) return node.type;
  throw new Error(`${trail.join('.')} has no type: ${JSON.stringify(node)}`);
}

function types() {
  declared.set(membersOf(schema, []), 'SceneDefinition');
  const declarations = [...declared].map(([body, name]) =>
    body.startsWith('{') ? `export interface ${name} ${body}` : `export type ${name} = ${body};`,
  );
  return ['// Made from src/scene/definition.ts by `npm run schema`.', ...declarations].join('\n\n');
}

const OUTPUTS = {
  'scene.schema.json': JSON.stringify(shareDefinitions(schema)),
  'src/api/definition.generated.ts': types(),
};

for (const [file, input] of Object.entries(OUTPUTS)) {
  const formatter = [packagePath('node_modules/@biomejs/biome/bin/biome'), 'format', `--stdin-file-path=${file}`];
  const text = execFileSync(process.execPath, formatter, { input, cwd: packagePath(), encoding: 'utf8' });
  if (!process.argv.includes('--check')) writeFileSync(packagePath(file), text);
  else if (readFileSync(packagePath(file), 'utf8') !== text) {
    console.error(`${file} is stale: run \`npm run schema\``);
    process.exitCode = 1;
  }
}
