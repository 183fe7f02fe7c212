// What each backend is given for a chosen set of scenes, and what `legalize --emit` writes, as files to review.
// A snapshot shows a change; only running the scene shows that it is right. `npm test -- snapshots -u` writes them.
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { legalize } from '../../src/api/legalize.js';
import { createCompilers } from '../../src/compilers/create.js';
import { describeCompiler } from '../../src/compilers/describe.js';
import { loadScene } from '../../src/harness/load.js';
import { prepareJob } from '../../src/prepare/job.js';

const ALL = ['dawn', 'vulkan', 'metal'];

const SCENES = {
  'faults/nested-io.legalized': ALL,
  'faults/attribute-on-wrapper.legalized': ALL,
  'faults/stale-attributes.legalized': ALL,
  'faults/narrower-input.legalized': ALL,
  'faults/arrayed-io.legalized': ['vulkan'],
  'metal/attribute-on-wrapper.legalized': ['metal'],
  'metal/color-on-wrapper.legalized': ['metal'],
  'metal/drifting-records.legalized': ['metal'],
  'metal/narrower-input.legalized': ['metal'],
  'metal/stale-attributes.legalized': ['metal'],
  'varyings/composite-glsl': ['dawn', 'metal'],
  'varyings/spirv-assembly': ['dawn', 'metal'],
  'draw/cube': ALL,
  'draw/samplers': ALL,
  'compute/std140': ['dawn', 'metal'],
  'compute/storage-image': ALL,
};

const EMITTED = [
  ['interpolation', ['scenes/varyings/interpolation.vert', 'scenes/varyings/interpolation.frag'], ['wgsl', 'msl']],
  ['nested-io', ['scenes/faults/nested-io.wgsl'], ['msl', 'glsl']],
  ['resources', ['test/snapshots/resources.vert', 'test/snapshots/resources.frag'], ['wgsl', 'msl']],
];

const compilers = createCompilers({ cache: true });
const device = { name: 'none', kind: 'software', driver: 'none' };
const report = {
  device,
  candidates: [],
  validation: true,
  features: [],
  limits: { maxUniformBufferBindingSize: 65536 },
};

async function textOf(code) {
  return typeof code === 'string' ? code : (await compilers.disassemble(code)).replace(/^;.*\n/gm, '');
}

/** Only naga is pinned. A snapshot that another compiler had a part in holds for the version that it names. */
async function matchSnapshot(context, name, { fromGlsl, throughCross }, text) {
  const tools = [...(fromGlsl ? ['shaderc'] : []), ...(throughCross ? ['SPIRV-Cross'] : [])];
  const versions = await Promise.all(tools.map(async (tool) => `${tool}: ${(await describeCompiler(tool)).version}`));
  const heading = `# Outside compilers: ${versions.join('; ') || 'none, or naga'}\n`;
  const file = `${import.meta.dirname}/out/${name}.txt`;
  const updating = expect.getState().snapshotState.snapshotUpdateState === 'all';
  context.skip(!updating && existsSync(file) && !readFileSync(file, 'utf8').startsWith(heading), 'another version');
  await expect(heading + text).toMatchFileSnapshot(file);
}

function describeBindings({ commands, buffers, images }) {
  const describe = ({ buffer, image, sampler, size }) =>
    [buffers[buffer]?.label, size && `${size} bytes`, images[image]?.label, sampler >= 0 && `sampler ${sampler}`]
      .filter(Boolean)
      .join(' ');
  const lines = commands.flatMap(({ bindings = [] }) =>
    bindings.map(
      ({ stages, set, binding, kind, access, descriptors }) =>
        `${stages.join('+')} ${set}.${binding} ${access} ${kind}: ${descriptors.map(describe).join(', ')}\n`,
    ),
  );
  return [...new Set(lines)].join('');
}

describe('a backend is given', () => {
  const cases = Object.entries(SCENES).flatMap(([name, backends]) => backends.map((backend) => [name, backend]));
  test.for(cases)('%s on %s', async ([name, backend], context) => {
    const { script } = (await loadScene(`scenes/${name}.scene.yaml`)).caseFor(backend);
    const { job, failures, traces } = await prepareJob(script, { backend, device: report, compilers });
    expect(failures).toEqual([]);
    const texts = await Promise.all(job.shaders.map(async ({ label, code }) => `\n# ${label}\n${await textOf(code)}`));
    const fromGlsl = traces.some(({ source }) => /^#version/m.test(source));
    const throughCross = backend === 'metal' && job.shaders.some(({ translated }) => translated);
    const text = describeBindings(job) + [...new Set(texts)].join('');
    await matchSnapshot(context, `${backend}/${name.replace('/', '-')}`, { fromGlsl, throughCross }, text);
  });
});

describe('--emit writes', () => {
  const cases = EMITTED.flatMap(([name, files, languages]) => languages.map((emit) => [name, emit, files]));
  test.for(cases)('%s as %s', async ([name, emit, inputs], context) => {
    const { ok, files, changes } = await legalize(inputs, { target: 'webgpu', emit });
    expect(ok).toBe(true);
    const text = [
      ...changes.map(({ file, description }) => `${file}: ${description}\n`),
      ...files.map(({ name, content }) => `\n# ${name}\n${Buffer.from(content)}`),
    ].join('');
    const tools = { fromGlsl: !inputs[0].endsWith('.wgsl'), throughCross: emit !== 'wgsl' };
    await matchSnapshot(context, `emit/${name}.${emit}`, tools, text);
  });
});
