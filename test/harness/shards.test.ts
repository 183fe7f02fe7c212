import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { displayPath } from '../../src/base/files.js';
import { findFiles, takeShard } from '../../src/harness/discover.js';
import { mergeReports } from '../../src/harness/merge.js';
import { folderWith } from './support.js';

const files = range(400).map((index) => `scenes/${index}.scene.yaml`);

test('shards are complete, even, and unmoved by other scenes', () => {
  const shards = [1, 2, 3, 4].map((index) => takeShard(files, { index, count: 4 }).files);
  expect(shards.flat().sort()).toEqual(files.toSorted());
  for (const shard of shards) expect(shard.length).toBeGreaterThan(70);
  const grown = takeShard(['scenes/!.scene.yaml', ...files], { index: 2, count: 4 }).files;
  expect(grown.filter((file) => !file.includes('!'))).toEqual(shards[1]);
});

test('a search finds each scene once, in any case of extension, and passes over hidden folders and packages', () => {
  const names = ['a é/B.SCENE.YAML', 'a é/c.scene.yml', 'd.amber', 'e.scene.json'];
  const others = ['f.yaml', 'node_modules/g.scene.yaml', '.git/h.scene.yaml'];
  const at = folderWith(Object.fromEntries([...names, ...others].map((name) => [name, ''])));
  expect(findFiles([at(), at('d.amber'), at('a é')])).toEqual(names.map((name) => displayPath(at(name))));
  expect(() => findFiles([at('nowhere')])).toThrow(/cannot read .*nowhere: no such file/);
});

function report(index, { name = 'A', suite = 'one', ...rest } = {}) {
  const device = { name, kind: 'hardware', driver: '1' };
  const results = [{ scene: `${index}.scene.yaml`, backend: 'dawn', status: 'pass', message: '', device }];
  const backends = [{ backend: 'dawn', device, validation: true }];
  return { version: 1, results, backends, planned: 1, shard: { index, count: 2, suite }, ...rest };
}

function merge(...reports) {
  const at = folderWith(Object.fromEntries(reports.map((each, index) => [`${index}/run.json`, JSON.stringify(each)])));
  return { at, ...mergeReports(reports.map((_, index) => at(`${index}/run.json`))) };
}

test.each([
  ['all shards', [report(1), report(2)], undefined],
  ['shards from unlike machines', [report(1), report(2, { name: 'B' })], undefined],
  ['one shard', [report(2)], /shard 1\/2 on dawn is missing/],
  ['one shard twice', [report(1), report(1)], /shard 2\/2/],
  ['a set and a half', [report(1), report(2), report(1, { name: 'B' })], /shard 2\/2 .* 1 of 2 sets/],
  ['shards of different suites', [report(1), report(2, { suite: 'two' })], /different lists of scenes/],
  ['an interrupted shard', [report(1), report(2, { planned: 5, stopped: 'interrupted' })], /1 of 5 results/],
  ['an incomplete merge', [report(1, { shard: undefined, missing: ['shard 9/9'] })], /shard 9\/9/],
])('merging %s', (_, reports, lack) => {
  expect(merge(...reports).missing?.join()).toEqual(lack && expect.stringMatching(lack));
});

test('merging keeps each machine, and finds pictures from the report that names them', () => {
  const failed = report(1, { name: 'B', shard: undefined });
  const image = { width: 1, height: 1, compared: 1, wrong: 1, samples: [], files: { actual: 'a.png' } };
  Object.assign(failed.results[0], { status: 'fail', mismatches: [{ label: 'color', message: '', image }] });
  const { results, at } = merge(report(1, { shard: undefined }), failed);
  expect(results.map(({ device, fault }) => [device.name, fault])).toEqual([
    ['A', false],
    ['B', true],
  ]);
  expect(results[1].mismatches[0].image.files.actual).toBe(displayPath(at('1/a.png')));
});

test('a file that is no report is refused by name', () => {
  expect(() => merge({ version: 1, results: [{ scene: 'a' }] })).toThrow(/run\.json is not .* results\.0\.backend/);
});

describe('an earlier merge among the reports', () => {
  const [one, two, three] = [1, 2, 3].map((index) => report(index, { shard: undefined, started: `day ${index}` }));

  test('counts once, beside its parts or in their place', () => {
    const both = merge(one, two);
    expect(merge(both, one, two, three).results).toHaveLength(3);
    expect(merge(both, three, merge(one)).results).toHaveLength(3);
  });

  test('is refused if only some of its parts are there, or if it does not name them', () => {
    expect(() => merge(merge(one, two), two)).toThrow(/0.run\.json is an earlier merge .* of .*1.run\.json/);
    expect(() => merge({ ...merge(one, two), merged: undefined }, one, two)).toThrow('is an earlier merge');
  });
});
