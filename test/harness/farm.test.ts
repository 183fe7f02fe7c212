import { execFile, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { packagePath } from '../../src/base/files.js';
import { Baseline } from '../../src/harness/baseline.js';
import { checkUp } from '../../src/harness/checkup.js';
import { assess } from '../../src/harness/policy.js';
import { eventually, FAKE_RUNNER, fakeFarm, isRunning, plainScene, statusesOf } from './support.js';

const fine = (count, from = 0) => range(count).map((index) => `fine-${from + index}`);

describe('a runner that breaks down', () => {
  test.each([1, 3])('costs only its scene with %i jobs, and leaves no process', async (jobs) => {
    const farm = fakeFarm();
    const troubled = { crash: 'crash', hang: 'timeout', lose: 'crash', lack: 'skip', invalid: 'fail', wrong: 'fail' };
    const scenes = Object.keys(troubled).flatMap((cue, index) => [...fine(3, 3 * index), cue]);
    const run = await farm.run([...scenes, 'fine-99'], { jobs, timeout: 1500 });
    const passes = Object.fromEntries([...fine(18), 'fine-99'].map((scene) => [scene, 'pass']));
    expect(statusesOf(run)).toEqual({ ...passes, ...troubled });
    expect(run.results).toHaveLength(25);
    const result = (scene) => run.results.find((each) => each.scene === scene);
    expect(result('crash').message).toContain('out of cheese');
    expect(result('hang').output).toContain('waiting for a fence');
    expect(result('lose').message).toContain('the device was lost');
    expect(result('lack')).toMatchObject({ message: 'the device lacks wings', fault: false, device: { name: 'Fake' } });
    await eventually(() => farm.pids().filter(isRunning)).toEqual([]);
  });

  test('is not blamed on the scene before it, however large that answer is', async () => {
    const { buffers, steps } = plainScene();
    const large = { buffers: { fine: { ...buffers.fine, count: 2 ** 22 } }, steps };
    const { sceneFrom } = await import('../../src/scene/load.js');
    const load = (file) => sceneFrom(file === 'large' ? large : plainScene('crash'), { file });
    expect(statusesOf(await fakeFarm().run(['large', 'crash'], { load }))).toEqual({ large: 'pass', crash: 'crash' });
  });

  test('or that has grown is replaced at no cost to any scene', async () => {
    const farm = fakeFarm();
    const run = await farm.run(['fine-1', 'grow', ...fine(5, 2)]);
    expect(run.results.map(({ status }) => status)).toEqual(Array(7).fill('pass'));
    expect(farm.lines('starts')).toHaveLength(2);
  });

  test('is never replaced by another device', async () => {
    const { results } = await fakeFarm({ FAKE_START: 'swap' }).run(['crash', 'fine']);
    expect(results[1]).toMatchObject({ status: 'crash', message: expect.stringContaining('Other in place of Fake') });
  });

  test('at its first start gets another try', async () => {
    expect(statusesOf(await fakeFarm({ FAKE_START: 'stumble' }).run(['fine']))).toEqual({ fine: 'pass' });
  });

  test('at every start, or that has no device, stops the run with the reason', async () => {
    await expect(fakeFarm({ FAKE_START: 'crash' }).run(['fine'])).rejects.toThrow(
      /before it opened a device\n.*cheese/,
    );
    await expect(fakeFarm({ FAKE_START: 'none' }).run(['fine'])).rejects.toThrow('vulkan is not available: no device');
  });

  test('is what doctor reports', async () => {
    const environment = { FAKE_FOLDER: fakeFarm().at(), FAKE_START: 'none' };
    const checkup = await checkUp('metal', { main: FAKE_RUNNER, environment });
    expect(checkup).toMatchObject({ unavailable: 'no device was found', checks: [] });
  });
});

test('jobs run side by side, and no more of them than asked', async () => {
  const farm = fakeFarm();
  const { results } = await farm.run(['meet-1', 'meet-2', 'meet-3', ...fine(20)], { jobs: 3 });
  expect(results.filter(({ status }) => status === 'pass')).toHaveLength(23);
  expect(farm.lines('starts')).toHaveLength(3);
});

test('a software driver does not do for required hardware', async () => {
  const farm = fakeFarm();
  await expect(farm.run(['fine'], { requireHardware: true })).rejects.toThrow('Fake is a software driver');
  expect(farm.pids().filter(isRunning)).toEqual([]);
});

test('an interruption gives the results so far and ends a hung runner', async () => {
  const farm = fakeFarm();
  const controller = new AbortController();
  const seen = [];
  const listener = { result: (result) => seen.push(result) };
  const running = farm.run(['fine-1', 'hang', 'fine-2'], { signal: controller.signal, listener });
  await eventually(() => farm.lines('hanging').length + seen.length).toBe(2);
  controller.abort();
  const run = await running;
  expect(run).toMatchObject({ stopped: 'interrupted', planned: 3 });
  expect(statusesOf(run)).toEqual({ 'fine-1': 'pass' });
  await eventually(() => farm.pids().filter(isRunning)).toEqual([]);
});

test('a hung runner does not outlive a harness that is killed outright', async () => {
  const farm = fakeFarm();
  const url = (path) => JSON.stringify(pathToFileURL(packagePath('dist/src', path)));
  const launch = { backend: 'vulkan', main: FAKE_RUNNER, environment: { FAKE_FOLDER: farm.at() } };
  const code = `const { RunnerProcess } = await import(${url('harness/runner-process.js')});
    const runner = await RunnerProcess.start(${JSON.stringify(launch)});
    runner.run({ buffers: [{ label: 'hang' }], commands: [] });
    setTimeout(() => console.log('slow'), 700);`;
  const harness = spawn(process.execPath, ['--input-type=module', '-e', code]);
  onTestFinished(() => void harness.kill('SIGKILL'));
  await new Promise((resolve) => harness.stdout.once('data', resolve));
  await eventually(() => farm.lines('hanging')).toHaveLength(1);
  harness.kill('SIGKILL');
  await eventually(() => farm.pids().filter(isRunning)).toEqual([]);
});

test('bail stops at the first fault', async () => {
  const run = await fakeFarm().run(['fine-1', 'lack', 'wrong', 'fine-2'], { bail: true });
  expect(statusesOf(run)).toEqual({ 'fine-1': 'pass', lack: 'skip', wrong: 'fail' });
  expect(run.stopped).toBe('bail');
});

test('retries tell a flake from a steady failure', async () => {
  const { results } = await fakeFarm().run(['flake', 'wrong'], { retries: 2 });
  expect(results).toMatchObject([
    { status: 'flake', attempts: ['crash', 'crash', 'pass'], fault: false, message: expect.stringContaining('cheese') },
    { status: 'fail', attempts: ['fail', 'fail', 'fail'], fault: true },
  ]);
  expect(statusesOf(await fakeFarm().run(['flake'], { retries: 1 }))).toEqual({ flake: 'crash' });
});

describe('a baseline', () => {
  const faultsOf = ({ results }) => results.filter(({ fault }) => fault).map(({ scene }) => scene);

  test('lets only changes fail, an unexpected pass included', async () => {
    const farm = fakeFarm();
    const file = farm.at('known.json');
    const scenes = ['crash', 'fine', 'flake', 'wrong'];
    const fresh = new Baseline(file, { toUpdate: true });
    fresh.update((await farm.run(scenes, { retries: 2 })).results);
    const baseline = new Baseline(file);
    expect(faultsOf(await farm.run(scenes, { baseline }))).toEqual([]);

    writeFileSync(farm.at('mended'), '');
    const mended = await farm.run([...scenes, 'wrong-2'], { baseline, environment: { FAKE_DRIVER: '2.0' } });
    expect(faultsOf(mended)).toEqual(['crash', 'wrong-2']);
    expect(mended.results[0]).toMatchObject({ status: 'pass', expected: 'crash' });

    await baseline.update(mended.results.slice(0, 3));
    const { devices } = JSON.parse(readFileSync(file, 'utf8'));
    expect(devices.map(({ driver, scenes }) => [driver, Object.values(scenes)])).toEqual([
      ['1.0', ['crash', 'flake', 'fail']],
      ['2.0', ['flake', 'fail']],
    ]);
    const elsewhere = { ...mended.results[3], device: { name: 'Other', driver: '1.0' } };
    expect(assess(elsewhere, { baseline })).toEqual({ expected: 'pass', fault: true });
  });

  test.each([
    ['fail', 'crash', false, true],
    ['fail', 'skip', false, true],
    ['pass', 'flake', false, true],
    ['pass', 'skip', false, false],
    ['pass', 'skip', true, true],
    ['skip', 'skip', true, false],
    ['flake', 'timeout', false, false],
    ['flake', 'error', false, true],
  ])('that expects %s, given %s with fail-on-skip %s, finds a fault: %s', (expected, status, failOnSkip, fault) => {
    expect(assess({ status }, { baseline: { expected: () => expected }, failOnSkip }).fault).toBe(fault);
  });

  test('that is missing or damaged is refused by name', () => {
    const { at } = fakeFarm();
    expect(() => new Baseline(at('none.json'))).toThrow(/cannot read .*none\.json/);
    writeFileSync(at('bad.json'), '{"version":1,"devices":[{"backend":"dawn","device":"a","scenes":{"b":"broken"}}]}');
    expect(() => new Baseline(at('bad.json'), { toUpdate: true })).toThrow(/bad\.json .* devices\.0\.scenes\.b/);
  });
});

test('the short form of the stress test finds no fault', async () => {
  const args = [packagePath('scripts/stress.js'), '--disturbances', '10', '--timeout', '5000'];
  const { kills, stalls, faults, pass } = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  expect({ disturbances: kills + stalls, faults }).toEqual({ disturbances: 10, faults: [] });
  expect(pass).toBeGreaterThan(50);
});
