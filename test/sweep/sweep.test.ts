import { describe, expect, test } from 'vitest';
import { cli, folderWith } from '../harness/support.js';
import { filesOf, statusesUnderRun, sweepIn } from './support.js';

// A shard of a long sweep has a few small shapes and many large ones.
test.each([
  ['dawn', '--count 800 --shard 2/13', 64],
  ['vulkan', '--count 900 --shard 2/11', 84],
  ['metal', '--count 900 --shard 20/40', 24],
])('our route passes a short sweep on %s', async (backend, args, shapes) => {
  const result = await sweepIn(folderWith()('.'), `--backend ${backend} --seed 7 ${args}`);
  expect(result).toMatchObject({ code: 0, shapes, passed: shapes, findings: [] });
  expect(result.features.glsl + result.features.wgsl + (result.features.msl ?? 0)).toBe(shapes);
  expect(Object.values(result.backends[0].time).every((milliseconds) => milliseconds > 0)).toBe(true);
});

describe('with no hint, it finds', () => {
  async function findingOf(args, pattern) {
    const folder = folderWith()('.');
    const { code, findings } = await sweepIn(folder, args);
    expect(code).toBe(1);
    const finding = findings.find(({ summary }) => pattern.test(summary));
    expect(finding, JSON.stringify(findings)).toBeDefined();
    const files = filesOf(folder, finding);
    expect(files.source.trim().split('\n').length).toBeLessThanOrEqual(30);
    expect(files.report).toContain('The same values pass on this device as flat GLSL.');
    const scenes = findings.map(({ scene }) => scene);
    expect(await statusesUnderRun(folder, scenes)).toEqual(scenes.map(() => 'fail'));
    return files;
  }

  test("naga's dropped struct outputs, behind its refusal of struct inputs", async () => {
    const { source, output, report } = await findingOf(
      '--compiler naga --backend dawn --count 4',
      /corresponding vertex output/,
    );
    expect(source).toContain('out S0 v0;');
    expect(output()).not.toContain('@location');
    expect(report).toMatch(/Compiler: naga 30\..*Only the vertex stage goes through naga/s);
  });

  test("SPIRV-Cross's members of a block that are numbered from the first one's location", async () => {
    const args = '--compiler spirv-cross --count 42 --shard 11/11';
    const { source, output } = await findingOf(args, /^invalid output.*unordered-locations/);
    expect(source).toContain('{ layout(location = 1) float f0; layout(location = 0) float f1; }');
    expect(output()).toContain('[[user(locn2)]]');
  });

  // The tests' slangc takes a second or two to start, and shrinking calls it often.
  test("Slang's arrays under one location", { timeout: 360_000 }, async () => {
    const { output, report } = await findingOf('--compiler slang --backend dawn --count 4', /array in varyings/);
    expect(output()).toMatch(/@location\(0\) \w+ : array</);
    expect(report).toContain('Compiler: slang 2025.15');
  });

  test("glslang's lost flat on a struct, as a wrong value", async () => {
    const { output } = await findingOf(
      '--compiler glslang --count 12 --shard 3/3',
      /^wrong value.*is flat, and arrives as perspective/,
    );
    expect(output()).not.toContain('Flat');
  });
});

test.each([
  ['--compiler nagga', /not built in.*did you mean naga/],
  ['--compiler naga --backend dawn --language wgsl', /on dawn, naga takes glsl, hlsl, slang, and not wgsl/],
  ['--backend dawn --language msl', /not msl/],
  ['--language cg', /The languages are/],
  ['--exclude matrx', /no feature "matrx"; did you mean matrix/],
  ['--count 0', /whole number/],
  ['--seed -1', /whole number/],
])('%s is bad usage', async (args, message) => {
  const { code, stdout, stderr } = await cli(['sweep', ...args.split(' ')], folderWith()('.'));
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
});
