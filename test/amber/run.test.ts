import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadAmber } from '../../src/amber/load.js';
import { encodePng } from '../../src/compare/png.js';
import { Harness } from '../../src/harness/harness.js';
import { verdictOn } from '../../src/harness/judge.js';
import type { Backend } from '../../src/job/runner.js';
import { BACKENDS_HERE } from '../support/platform.js';
import { COMPUTE, FILES, FOLDER, scratchFolder } from './support.js';

const put = scratchFolder();

/** The files that each backend must skip, and the reason. */
const SKIPS: Record<Backend, Record<string, RegExp>> = {
  vulkan: {},
  dawn: { 'stages.amber': /tessellation/, 'texels.amber': /texel buffer|subgroup/i },
  metal: { 'stages.amber': /geometry/, 'texels.amber': /subgroup/i },
};

function open(backend: Backend) {
  let harness: Harness;
  beforeAll(async () => {
    harness = await Harness.open(backend, { jobs: 1, environment: { VK_KHRONOS_VALIDATION_VALIDATE_SYNC: 'true' } });
  });
  afterAll(() => harness.close());
  return (file: string) =>
    loadAmber(file)
      .then(async (scene) => (await harness.judge(scene.caseFor(backend), { file })).verdict)
      .catch(verdictOn);
}

describe.each(BACKENDS_HERE.filter((each) => each !== 'vulkan'))('on %s', (backend) => {
  const run = open(backend);

  test.each(FILES)('%s', async (name) => {
    const reason = SKIPS[backend][name];
    const wanted = reason
      ? { status: 'skip', message: expect.stringMatching(reason) }
      : { message: '', status: 'pass' };
    expect(await run(join(FOLDER, name))).toMatchObject(wanted);
  });

  test.each([
    ['square', 'R8G8_SNORM', /stride/i],
    ['order', 'uint16', /fan/],
  ])('%s is not restated once a command can change it', async (name, type, reason) => {
    const [, text = ''] = FILES.find(([file]) => file === 'draws.amber') ?? [];
    const overwrite = `BUFFER zeros DATA_TYPE ${type} SIZE 6 FILL 0\nCOPY zeros TO ${name}\n`;
    const verdict = await run(put('t.amber', text.replace('CLEAR squares\n', overwrite)));
    expect(verdict).toMatchObject({ status: 'skip', message: expect.stringMatching(reason) });
  });
});

describe('on vulkan', () => {
  const run = open('vulkan');
  const runText = (body: string) => run(put('t.amber', `#!amber\n${body}`));

  test.each(FILES)('%s', async (name) => {
    expect(await run(join(FOLDER, name))).toEqual({ message: '', status: 'pass' });
  });

  test.each(FILES)('each EXPECT of %s fails, on its own line, once its first value is wrong', async (_, text) => {
    const lines = text.split('\n');
    const spoilt = lines.map((line) =>
      line
        .replace(/^(EXPECT .* EQ(?:_RGBA?)? )(\S+)/, (_, start, value) => start + (Number(value) + 3))
        .replace(/^(EXPECT .*_BUFFER .* TOLERANCE )(\S+)/, (_, start, limit) => start + limit * 0.98),
    );
    const changed = [...lines.keys()].filter((index) => spoilt[index] !== lines[index]);
    expect(changed.length).toBeGreaterThan(1);
    for (const index of changed) {
      const file = put('spoilt.amber', lines.with(index, spoilt[index]).join('\n'));
      expect(await run(file)).toMatchObject({ status: 'fail', line: index + 1 });
    }
  });

  test('a byte-order mark, CRLF and tabs change nothing', async () => {
    const [, text] = FILES.find(([name]) => name === 'descriptors.amber') ?? [];
    const saved = `\uFEFF${text?.replaceAll('\n', '\r\n').replaceAll('BIND ', 'BIND\t')}`;
    expect(await run(put('SAVED.AMBER', saved))).toMatchObject({ status: 'pass' });
  });

  test.each([
    ['float DATA 1.0 NaN', 'IDX 0 EQ 1 nan', 'pass'],
    ['float DATA NaN', 'IDX 0 TOLERANCE 1000 EQ 0', 'fail'],
    ['float DATA NaN', 'IDX 0 LT 1', 'fail'],
    ['float DATA 1.0000001', 'IDX 0 EQ 1', 'fail'],
    ['double DATA 1.000000001', 'IDX 0 EQ 1', 'pass'],
    ['double DATA 1.0000001', 'IDX 0 EQ 1', 'fail'],
    ['float DATA 104', 'IDX 0 TOLERANCE 5% EQ 100', 'pass'],
    ['float DATA 106', 'IDX 0 TOLERANCE 5% EQ 100', 'fail'],
    ['float DATA 0.1', 'IDX 0 EQ 0.1', 'pass'],
    ['float16 DATA 2048', 'IDX 0 EQ 2048', 'pass'],
    ['float16 DATA 2048', 'IDX 0 EQ 2049', 'fail'],
    ['float16 DATA 2048', 'IDX 0 GE 2048.5', 'fail'],
    ['float16 DATA 2048', 'IDX 0 TOLERANCE 0.5 EQ 2049', 'fail'],
    ['R8G8B8A8_UNORM DATA 100 0 0 0', 'IDX 0 0 SIZE 1 1 EQ_RGB 200 0 0 TOLERANCE 60%', 'fail'],
    ['R8G8B8A8_UNORM DATA 200 0 0 0', 'IDX 0 0 SIZE 1 1 EQ_RGB 100 0 0 TOLERANCE 60%', 'pass'],
    ['uint32 DATA 4000000000', 'IDX 0 EQ 4000000001', 'fail'],
    ['uint64 DATA 18446744073709551615', 'IDX 0 EQ -1', 'pass'],
    ['uint64 DATA 18446744073709551615', 'IDX 0 EQ 0xfffffffffffffffe', 'fail'],
    ['int32 DATA 0xffffffff 2', 'IDX 0 LT 0 3', 'pass'],
    ['int8 DATA 1 2', 'IDX 0 LE 1 1', 'fail'],
    ['int8 DATA 1 2', 'IDX 0 GE 1 1', 'pass'],
    ['int8 DATA 1 2', 'IDX 0 GT 1 1', 'fail'],
    ['int8 DATA 1 2', 'IDX 0 NE 2 2', 'fail'],
    ['R8G8B8A8_UNORM DATA 1 2 3 4', 'IDX 0 0 SIZE 1 1 EQ_RGBA 1 2 3 5', 'fail'],
    ['R8G8B8A8_UNORM DATA 1 2 3 4', 'IDX 0 0 SIZE 1 1 EQ_RGBA 1 2 3 5 TOLERANCE 0 0 0 0.004', 'pass'],
    ['R8G8B8A8_UNORM DATA 1 2 3 4', 'IDX 0 0 SIZE 1 1 EQ_RGBA 2 2 3 4 TOLERANCE 0 0 0 0.004', 'fail'],
    ['vec4<float> DATA 0.2 0.4 0.6 9', 'IDX 0 0 SIZE 1 1 EQ_RGB 51 102 153', 'pass'],
  ])('%s against %s: %s', async (data, expectation, status) => {
    expect(await runText(`BUFFER b DATA_TYPE ${data} END\nEXPECT b ${expectation}`)).toMatchObject({ status });
  });

  test('buffers come from text, binary and PNG files beside the script', async () => {
    put('values.txt', '1 2 # a comment\r\n3\n');
    put('values.bin', Uint8Array.of(1, 2, 3, 4));
    put('two pixels.png', await encodePng({ width: 1, height: 2, data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) }));
    const verdict = await runText(`BUFFER text DATA_TYPE int16 SIZE 3 FILE TEXT values.txt
      BUFFER binary DATA_TYPE uint16 SIZE 2 FILE BINARY values.bin
      BUFFER picture FORMAT R8G8B8A8_UNORM FILE PNG "two pixels.png"
      EXPECT text IDX 0 EQ 1 2 3
      EXPECT binary IDX 0 EQ 0x0201 0x0403
      EXPECT picture IDX 0 1 SIZE 1 1 EQ_RGBA 5 6 7 8`);
    expect(verdict).toMatchObject({ message: '', status: 'pass' });
  });

  test('a file with no EXPECT passes if it runs', async () => {
    expect(await runText(`${COMPUTE}PIPELINE compute p\nATTACH c\nEND\nRUN p 1 1 1`)).toMatchObject({ status: 'pass' });
  });

  test.each(['RUN p 1 1 1', ''])("a shader that does not compile fails at the file's own lines: %s", async (last) => {
    const shader = '\n\nSHADER compute c GLSL\n#version 450\nvoid main() {\nfirst;\n}\nEND\n';
    const { status, message } = await runText(`${shader}PIPELINE compute p\nATTACH c\nEND\n${last}`);
    expect(status).toBe('fail');
    expect(message).toMatch(/t\.amber:7\b.*'first'/);
  });

  test.each([
    ['DEVICE_EXTENSION VK_EXT_made_up', /VK_EXT_made_up/],
    ['INSTANCE_EXTENSION VK_EXT_made_up', /VK_EXT_made_up/],
  ])('%s is a skip that names it', async (body, reason) => {
    expect(await runText(body)).toMatchObject({ status: 'skip', message: expect.stringMatching(reason) });
  });

  test('an index of all ones does not restart a strip', async () => {
    const verdict = await runText(`SHADER vertex v GLSL
      #version 450
      void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 255 ? 3 : -1, 0, 1); }
      END
      SHADER fragment f GLSL
      #version 450
      layout(location = 0) out vec4 color;
      void main() { color = vec4(1); }
      END
      BUFFER unused DATA_TYPE float SIZE 256 FILL 0
      BUFFER order DATA_TYPE uint8 DATA 0 255 1 END
      BUFFER framebuffer FORMAT R8_UNORM
      PIPELINE graphics p
        ATTACH v
        ATTACH f
        VERTEX_DATA unused LOCATION 0
        INDEX_DATA order
      END
      RUN p DRAW_ARRAY AS TRIANGLE_STRIP INDEXED
      EXPECT framebuffer IDX 62499 EQ 255`);
    expect(verdict).toMatchObject({ message: '', status: 'pass' });
  });
});
