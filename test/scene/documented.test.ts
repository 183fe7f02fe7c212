import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { toJSONSchema } from 'zod';
import { packagePath } from '../../src/base/files.js';
import { define } from '../../src/cli/run.js';
import { sceneDefinition } from '../../src/scene/definition.js';
import { loadSceneFile } from '../../src/scene/load.js';
import { folderWith } from '../compilers/support.js';

const page = (name) => readFileSync(packagePath('docs', name), 'utf8');

function missingFrom(text, words) {
  const written = new Set(text.match(/[\w$-]+/g));
  return words.filter((word) => !written.has(word));
}

function keysIn(schema) {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)];
}

test('the docs name every key of a scene and every option of run', () => {
  const keys = new Set(keysIn(toJSONSchema(sceneDefinition, { unrepresentable: 'any' })));
  expect(keys.size).toBeGreaterThan(100);
  expect(missingFrom(page('scenes.md'), [...keys])).toEqual([]);
  const command = new Command();
  define(command);
  const flags = command.options.map(({ long }) => long);
  expect(missingFrom(page('running.md'), flags)).toEqual([]);
});

test("the docs' first scene loads", async () => {
  const [, text] = /```yaml\n(.*?)```/s.exec(page('scenes.md'));
  const at = folderWith({ 'a.scene.yaml': text, 'shader.vert': '', 'shader.frag': '', 'sum.comp': '' });
  const { expectations } = (await loadSceneFile(at('a.scene.yaml'))).caseFor('dawn');
  expect(expectations.map(({ kind }) => kind)).toEqual(['values', 'color', 'picture']);
});
