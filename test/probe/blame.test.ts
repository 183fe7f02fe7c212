// Translators, MoltenVK's dumps, and what `--keep` leaves.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { legalize } from '../../src/api/legalize.js';
import { readPipelines } from '../../src/api/shaders.js';
import { packagePath } from '../../src/base/files.js';
import { configuredCompiler } from '../../src/compilers/configured.js';
import { createCompilers } from '../../src/compilers/create.js';
import { contentOf } from '../../src/compilers/words.js';
import { encodeModule } from '../../src/dialects/spirv/encode.js';
import { parseModule } from '../../src/dialects/spirv/parse.js';
import { runScene } from '../../src/harness/suite.js';
import { keepProbe } from '../../src/probe/keep.js';
import { Probe } from '../../src/probe/probe.js';
import { renderProbe } from '../../src/report/wiring.js';
import { probeOf, SWAP, shaders, useProbe, wires } from './support.js';

const { probe, harness } = useProbe();
const scratch = mkdtempSync(join(tmpdir(), 'probe é '));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const render = (result) => renderProbe(result, (_, text) => text);
/** One pipeline of a dump, without its list. Its evaluation stage leaves out a struct. */
const dump = ['vs-3df3cea155faac3a', 'tcs-d45a2c788d4f501b', 'tes-46ce29ccc7ab2f18', 'fs-d98eb73c1efe444e'].flatMap(
  (stem) =>
    ['spv', 'metal'].map((extension) =>
      packagePath('test', 'captures', 'moltenvk', 'dump', `shader-${stem}.${extension}`),
    ),
);

/** The status of each kept scene on each backend that it names. */
async function replay(result) {
  const directory = mkdtempSync(join(scratch, 'kept'));
  const statuses = {};
  for (const scene of keepProbe(result, directory, [])) {
    for (const { backend } of result.runs) {
      const { status } = await runScene(scene, await harness(backend), { outputDirectory: directory });
      if (status !== 'skip') statuses[backend] = status;
    }
  }
  return statuses;
}

describe('a compiler under test', () => {
  const block = (way) =>
    `struct Cell { float weight; }; layout(location = 0) ${way} Sent { flat Cell cells[2]; } sent; void main() {}`;

  test('SPIRV-Cross is blamed exactly if it loses the flat of a struct array in a block', async () => {
    const inputs = shaders({ vert: block('out'), frag: block('in') });
    const result = await probe(inputs, ['vulkan', 'metal'], { compiler: 'spirv-cross' });
    // Debian 12's loses it, and later ones do not.
    const lost = !result.runs[1].shaders[1].content.includes('flat');
    const expected = (mode) => [0, 1].map((at) => `sent.cells[${at}].weight <- sent.cells[${at}].weight ${mode}`);
    expect(wires(result, 'fragment', 'vulkan')).toEqual(expected('flat'));
    expect(wires(result, 'fragment', 'metal')).toEqual(expected(lost ? 'perspective misinterpolated' : 'flat'));
    expect(render(result).includes('This is the fault of spirv-cross')).toBe(lost);
    expect(await replay(result)).toEqual({ vulkan: 'pass', metal: lost ? 'fail' : 'pass' });
    expect((await probe(inputs, ['vulkan', 'metal'])).verdict).toBe('sound');
  });

  test('an input that stays narrow is refused, and its wires are measured all the same', async () => {
    const inputs = shaders({
      vert: 'layout(location = 0) noperspective out vec4 a; void main() {}',
      frag: 'layout(location = 0) noperspective in vec2 a; void main() {}',
    });
    const result = await probe(inputs, ['vulkan', 'metal'], { compiler: 'spirv-cross' });
    expect(result.runs[1]).toMatchObject({ status: 'refused', caveat: 'after widening the narrower inputs' });
    expect(wires(result, 'fragment', 'metal')).toEqual(['a.x <- a.x linear', 'a.y <- a.y linear']);
  });

  test('naga is blamed for dropping Component', async () => {
    const inputs = shaders({
      vert: 'layout(location = 0, component = 2) in float depth; void main() {}',
      frag: 'void main() {}',
    });
    const result = await probe(inputs, ['vulkan', 'dawn'], { compiler: 'naga' });
    expect(wires(result, 'vertex', 'dawn')).toEqual(['depth <- attribute0.x crossed']);
    expect(render(result)).toContain(
      'This is the fault of naga: depth is right on vulkan and wrong after translation.',
    );
    expect(await replay(result)).toEqual({ vulkan: 'pass', dawn: 'fail' });
  });

  test("a translator's refusal is its fault too", async () => {
    const result = await probe(shaders({ vert: block('out'), frag: block('in') }), ['vulkan', 'dawn'], {
      compiler: 'naga',
    });
    expect(result).toMatchObject({ verdict: 'faulty', blame: { translator: 'naga', rows: [] } });
  });

  test("is not blamed for the backend's limits", async () => {
    const io = (way) => `layout(location = 20) ${way} float far; void main() {}`;
    const result = await probe(shaders({ vert: io('out'), frag: io('in') }), ['vulkan', 'dawn'], { compiler: 'naga' });
    expect(result).toMatchObject({ verdict: 'unmeasured', blame: null, runs: [{}, { status: 'skipped' }] });
  });

  test.each(['glsl', 'wgsl'])('is not blamed for a swap that the %s has', async (language) => {
    const result = await probe(SWAP[language], ['vulkan', 'dawn'], { compiler: 'naga' });
    expect(result.runs.map(({ status }) => status)).toEqual(['measured', 'measured']);
    expect([result.verdict, result.blame]).toEqual(['faulty', null]);
  });

  test('must read the dialect', async () => {
    await expect(probeOf(SWAP.wgsl, { compiler: 'spirv-cross' })).rejects.toThrow('must be SPIR-V');
  });
});

describe("a user's own compiler", () => {
  const io = (way) => `layout(location = 1) ${way} vec2 a; layout(location = 4) ${way} vec2 b; void main() {}`;
  const GLSL = shaders({ vert: io('out'), frag: io('in') });
  const WGSL = [
    {
      ...SWAP.wgsl[0],
      content: SWAP.wgsl[0].content.replace('(1) b: vec2f, @location(4) a', '(1) a: vec2f, @location(4) b'),
    },
  ];

  /** Runs a script over the text of each stage. With `swaps`, it exchanges two locations in the fragment stage. */
  async function probeThrough(inputs, backend, from, swaps) {
    const script = join(scratch, `compiler-${swaps}.cjs`);
    writeFileSync(
      script,
      `const text = require('fs').readFileSync(0, 'utf8');
      const swap = (all) => all.replace(/(location\\W+)([14])/g, (_, head, number) => head + (5 - number));
      process.stdout.write(${swaps} && process.argv[2] === 'frag' ? swap(text) : text);`,
    );
    const compiler = configuredCompiler('mine', { command: [script, '{stage}'], from, to: from }, scratch);
    const { pipelines } = await readPipelines(inputs, 'vulkan', {});
    const probing = await Probe.of([pipelines[0].stages], { compiler });
    return probing.runOn([await harness(backend)]);
  }

  // WGSL is given the probe's own shaders, and GLSL the user's sources.
  describe.each([
    ['wgsl', WGSL, 'dawn'],
    ['glsl', GLSL, 'vulkan'],
  ])('that reads %s', (from, inputs, backend) => {
    test('is run beside the shaders as they are', async () => {
      const result = await probeThrough(inputs, backend, from, false);
      expect(result.verdict).toBe('sound');
      expect(result.runs.map(({ translator, status }) => `${translator} ${status}`)).toEqual([
        'null measured',
        'mine measured',
      ]);
      expect(await replay(result)).toEqual({ [backend]: 'pass' });
    });

    test('is blamed for the inputs that it crosses', async () => {
      const result = await probeThrough(inputs, backend, from, true);
      expect(
        result.blame.rows
          .map(({ cells }) => cells.at(-1).wire)
          .map(({ input, from }) => `${input} <- ${from}`)
          .sort(),
      ).toEqual(['a.x <- b.x', 'a.y <- b.y', 'b.x <- a.x', 'b.y <- a.y']);
      expect(render(result)).toContain('This is the fault of mine');
      expect(await replay(result)).toEqual({ [backend]: 'fail' });
    });
  });

  test("Slang's own WGSL is probed", async () => {
    const content = `struct V { float4 at : SV_Position; float2 uv : UV; };
      [shader("vertex")] V vs() { V v; v.at = 0; v.uv = 0; return v; }
      [shader("fragment")] float4 fs(V v) : SV_Target { return v.uv.xyxy; }`;
    const result = await probe([{ file: 'a.slang', content }], ['dawn'], { compiler: 'slang' });
    expect(result).toMatchObject({ verdict: 'sound', runs: [{ translator: 'slang', subject: { dialect: 'wgsl' } }] });
  });
});

describe('a MoltenVK dump', () => {
  test('is two pipelines in any order, and its drift is laid at the translation', async () => {
    const result = await probe(dump.toReversed(), ['metal', 'vulkan']);
    // The writer has a float at byte 0, a struct of 48 bytes at 16, and `base` at 64. The reader has `base` at 48.
    const base = result.rows.find(({ input }) => input === 'base.x').cells.map(({ wire }) => wire);
    expect(base).toMatchObject([
      { backend: 'vulkan', from: 'base.x', fault: null },
      { backend: 'metal', from: 'wind.gust', fault: 'crossed', bytesRead: [48, 51], bytesWritten: [64, 67] },
    ]);
    const text = render(result);
    expect(text).toMatch(
      /base\.y +base\.y +nothing \(bytes 52-55\) +DEAD: base\.y is at bytes 68-71; BACKENDS DISAGREE/,
    );
    expect(text).toMatch(/\[1\]\.width +- +base\.x \(bytes 64-67\) +CROSSED: \[1\]\.width is at bytes 80-83/);
    expect(text).toContain('This is the fault of the translator that wrote the MSL: base.x, base.y, base.z, [1].width');
    expect(await replay(result)).toEqual({ vulkan: 'pass', metal: 'fail' });
  });

  test('says so if its MSL is left out', async () => {
    expect((await probe(dump, ['vulkan'])).notes).toEqual(['the MSL is not probed: that takes --backend metal']);
  });

  describe('with no names', () => {
    const interfaces = {
      vert: 'layout(location = 0) out uint a; layout(location = 1) out uint b;',
      tesc: 'layout(vertices = 3) out; layout(location = 0) in uint a[]; layout(location = 1) in uint b[];',
      tese: 'layout(triangles) in;',
    };
    /** `read` makes the control kernel's record from the names that SPIRV-Cross gives its two inputs. */
    async function stripped(read) {
      const compilers = createCompilers({ cache: true });
      const ids = [];
      const files = [];
      for (const [extension, text] of Object.entries(interfaces)) {
        const [{ code }] = await compilers.compile(shaders({ [extension]: `${text} void main() {}` })[0]);
        const module = parseModule(code, extension);
        const variables = module.entryPoints[0].interface.filter((id) => /^[ab]$/.test(module.names.get(id)));
        ids.push(variables.sort((x, y) => module.names.get(x).localeCompare(module.names.get(y))));
        for (const id of variables) module.names.set(id, '');
        files.push({ file: `${extension}.spv`, content: contentOf(encodeModule(module)) });
      }
      const [out, into] = ids.map((list) => list.map((id) => `uint m_${id};`));
      const msl = shaders({
        'vs.metal': `struct R { ${out.join(' ')} float4 at; }; kernel void main0(device R* spvOut [[buffer(28)]]) {}`,
        'tcs.metal': `struct R { ${read(...into)} float4 at; }; kernel void main0(device R* spvIn [[buffer(22)]]) {}`,
        'tes.metal': '[[patch(triangle, 0)]] vertex float4 main0() { return 0; }',
      });
      return probe([...files, ...msl], ['vulkan', 'metal']);
    }

    test.each([
      [(a, b) => `${a} ${b} uint m_999;`, undefined],
      [(a, b) => b + a, ['(location 0)', '(location 1)']],
      [(a, b) => `${a} uint m_999; ${b}`, ['(location 1)']],
    ])('is still laid side by side: %#', async (read, blamed) => {
      const { verdict, blame } = await stripped(read);
      expect([verdict, blame?.rows.map(({ input }) => input)]).toEqual([blamed ? 'faulty' : 'sound', blamed]);
    });
  });

  test('is sound once its MSL is legalized', async () => {
    const metal = dump.filter((file) => file.endsWith('.metal'));
    const { files } = await legalize(metal, { target: 'metal' });
    const repaired = files.map(({ name, content }) => ({ file: name, content }));
    const result = await probe([...dump.filter((file) => !metal.includes(file)), ...repaired], ['vulkan', 'metal']);
    expect([result.verdict, result.rows.every(({ cells }) => cells.length === 2)]).toEqual(['sound', true]);
  });
});

describe('a kept scene', () => {
  test('passes where the probe found nothing, and fails on a swap', async () => {
    const sound = shaders({
      vert: 'layout(location = 2) in ivec2 i; layout(location = 1) noperspective out vec2 a; void main() {}',
      frag: `layout(location = 1) noperspective in vec2 a; layout(location = 0, index = 1) out vec4 c;
        layout(location = 0, index = 0) out vec4 d; void main() { gl_FragDepth = 0.0; }`,
    });
    expect(await replay(await probe(sound, ['vulkan', 'dawn']))).toEqual({ vulkan: 'pass', dawn: 'pass' });
    expect(await replay(await probe(SWAP.wgsl, ['dawn']))).toEqual({ dawn: 'fail' });
  });

  test('never overwrites what was probed', async () => {
    const result = await probe(SWAP.wgsl, ['dawn']);
    expect(() => keepProbe(result, scratch, [join(scratch, 'probe-vertex.wgsl')])).toThrow('would overwrite');
  });
});

describe('the command', () => {
  function command(text, ...flags) {
    const file = join(scratch, 'a shader.WGSL');
    writeFileSync(file, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    const main = packagePath('dist', 'src', 'cli', 'bin.cjs');
    return spawnSync(process.execPath, [main, 'probe', file, ...flags], {
      encoding: 'utf8',
      env: { ...process.env, NO_COLOR: '1' },
    });
  }
  const [{ content: swap }] = SWAP.wgsl;

  test('prints JSON alone, keeps the declarations, and exits 1 on a swap', () => {
    const kept = join(scratch, 'kept');
    const { status, stdout } = command(swap, '--backend', 'dawn', '--json', '--keep', kept);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).wires[0]).toMatchObject({
      backend: 'dawn',
      stage: 'fragment',
      input: 'b.x',
      from: 'a.x',
      interpolation: 'perspective',
    });
    expect(readdirSync(kept).sort()).toEqual(['probe-fragment.wgsl', 'probe-vertex.wgsl', 'probe.scene.yaml']);
    expect(readFileSync(join(kept, 'probe-fragment.wgsl'), 'utf8')).toContain(
      'struct In { @location(1) b: vec2f, @location(4) a: vec2f }',
    );
  });

  test('exits 0 where the names only differ', () => {
    const { status, stdout } = command(
      swap.replace('b: vec2f, @location(4) a', 'c: vec2f, @location(4) d'),
      '--backend',
      'dawn',
    );
    expect([status, stdout.trimEnd().split('\n').at(-1)]).toEqual([0, '8 wires on dawn: none wrong']);
  });

  test("shows the API's refusal beside our diagnostic", () => {
    const { status, stdout } = command(swap.replace('(4) a: vec2f', '(4) a: f32'), '--backend', 'dawn');
    expect(status).toBe(1);
    expect(stdout).toMatch(/dawn: refused\n {2}The component count[\s\S]*error\[narrower-input\]/);
  });

  test.each([
    ['struct {', [], 'error[syntax]'],
    [swap, ['--compiler', 'naga', '--backend', 'dawn'], 'add --backend vulkan'],
  ])('exits 2 where it cannot probe: %#', (text, flags, message) => {
    expect(command(text, ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
