// What the runner does on devices that are not the stand-in, as far as their reports decide it.
import { expect, test } from 'vitest';
import { createRunner } from '../../../runners/metal/runner.js';
import { checkSupport } from '../../../runners/metal/support.js';
import { drawJob, kernelJob, library, runner } from './support.js';

const reportOf = (name, features) => ({ ...runner.report, device: { name, kind: 'hardware', driver: '' }, features });
const M1 = reportOf('Apple M1', ['Apple4', 'Apple5', 'Apple6', 'Apple7', 'Mac2']);
const INTEL = reportOf('Intel(R) UHD Graphics 630', ['Mac2']);
const VIRTUAL = reportOf('Apple Paravirtual device', ['Apple4', 'Apple5', 'Mac2']);
const NO_FAMILY = reportOf('Old GPU', []);

const requiring = (name) => ({ ...kernelJob(''), requirements: [name] });
const sampling = (mode) => ({ ...kernelJob(''), samplers: [{ addressModes: ['repeat', mode, 'repeat'] }] });
const clamping = drawJob('', { primitive: { topology: 'triangle-list', unclippedDepth: true } });

test.each([
  ['the address mode mirror-clamp-to-edge', requiring('VK_KHR_sampler_mirror_clamp_to_edge'), VIRTUAL],
  ['the address mode mirror-clamp-to-edge', sampling('mirror-clamp-to-edge'), VIRTUAL],
  ['border colours', sampling('clamp-to-border'), VIRTUAL],
  ['border colours', sampling('clamp-to-border'), reportOf('Apple A12Z', ['Apple4', 'Apple5'])],
  ['depth clamping', requiring('depthClamp'), VIRTUAL],
  ['depth clamping', clamping, VIRTUAL],
  ['arrays of cube maps', requiring('imageCubeArray'), NO_FAMILY],
  ['64-bit integers', requiring('shaderInt64'), NO_FAMILY],
])('a device that lacks %s skips by that name, and a real Mac does not (%#)', (title, job, lacking) => {
  expect(() => checkSupport(job, lacking)).toThrow(`${lacking.device.name} lacks ${title}`);
  for (const report of [M1, INTEL]) expect(() => checkSupport(job, report)).not.toThrow();
});

test('the paravirtual GPU runs what needs none of those', () => {
  for (const job of [sampling('clamp-to-edge'), requiring('shaderInt64'), drawJob('')]) {
    expect(() => checkSupport(job, VIRTUAL)).not.toThrow();
  }
});

test("on hardware, a translation that does not compile is a fault that no step's `rejected` can meet", () => {
  const job = kernelJob('kernel void run(device int* out [[buffer(0)]]) { out[0] = nothing; }');
  const translated = { ...job, shaders: [{ ...job.shaders[0], translated: true }] };
  expect(createRunner({ ...library, kind: 'hardware' }).run(translated).rejections).toEqual([
    { command: null, message: expect.stringMatching(/a\.metal has no MSL translation that compiles.*nothing/s) },
  ]);
});
