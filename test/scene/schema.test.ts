import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toJSONSchema } from 'zod';
import { packagePath } from '../../src/base/files.js';
import { findFiles } from '../../src/harness/discover.js';
import { sceneDefinition } from '../../src/scene/definition.js';
import { folderWith } from '../compilers/support.js';

const schema = JSON.parse(readFileSync(packagePath('scene.schema.json'), 'utf8'));
const validate = new Ajv({ strictNumbers: false, allowUnionTypes: true }).compile(schema);
const files = findFiles([packagePath('scenes')], /\.scene\.yaml$/);
const scenes = files.map((file) => parse(readFileSync(file, 'utf8'), { merge: true }));

test('the schema and the types are those of the definition', () => {
  const script = packagePath('scripts/generate-scene-schema.js');
  expect(() => execFileSync(process.execPath, [script, '--check'], { stdio: 'pipe' })).not.toThrow();
});

/** `node` with each reference replaced by what it refers to. */
function expanded(node) {
  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map(expanded);
  const { $ref, allOf, ...rest } = node;
  if ($ref) return expanded(schema.definitions[$ref.replace('#/definitions/', '')]);
  const own = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, expanded(value)]));
  return Object.assign(own, ...expanded(allOf ?? []));
}

test("with its references expanded, the schema is zod's own, descriptions included", () => {
  const { title, definitions, ...root } = schema;
  expect(Object.keys(definitions)).toContain('format');
  expect(expanded(root)).toEqual(
    toJSONSchema(sceneDefinition, { target: 'draft-7', io: 'input', unrepresentable: 'any' }),
  );
});

test('every scene meets the schema', () => {
  expect(scenes.length).toBeGreaterThan(30);
  expect(files.filter((_, index) => !validate(scenes[index]))).toEqual([]);
});

/** Every way to get `node` wrong in one place. */
function* spoilings(node) {
  yield* [null, 'x', -1, 0.5, true, [], {}];
  if (typeof node !== 'object' || node === null) return;
  const isList = Array.isArray(node);
  yield isList ? [...node, node[0]] : { ...node, misspelt: 1 };
  for (const key of Object.keys(node).slice(0, isList ? 2 : undefined)) {
    for (const value of spoilings(node[key])) yield isList ? node.with(Number(key), value) : { ...node, [key]: value };
  }
}

test('the schema and the parser agree on spoilt scenes', () => {
  const spoilt = scenes.filter((_, index) => index % 6 === 0).flatMap((scene) => [...spoilings(scene)]);
  const verdicts = spoilt.map((scene) => validate(scene));
  expect(new Set(verdicts).size).toBe(2);
  expect(spoilt.find((scene, index) => sceneDefinition.safeParse(scene).success !== verdicts[index])).toBeUndefined();
});

test('a JSON scene may name its schema', () => {
  const scene = { $schema: './scene.schema.json', ...scenes[0] };
  expect([validate(scene), sceneDefinition.safeParse(scene).success]).toEqual([true, true]);
});

test("the API's types admit every scene, and no misspelling", () => {
  const from = JSON.stringify(packagePath('dist/src/api/definition.generated.js'));
  const written = JSON.stringify(scenes, (_, value) =>
    Number.isFinite(value) || typeof value !== 'number' ? value : 0,
  );
  const at = folderWith({
    'scenes.mts': `import type { SceneDefinition } from ${from};
      export const all: SceneDefinition[] = ${written};
      // @ts-expect-error
      export const wrong: SceneDefinition = { images: { a: { format: 'rgba9', size: [1] } }, steps: [] };`,
  });
  const tsc = [packagePath('node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--lib', 'es2023', 'scenes.mts'];
  expect(execFileSync(process.execPath, tsc, { cwd: at(), encoding: 'utf8' })).toBe('');
});
