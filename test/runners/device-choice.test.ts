import { expect, test } from 'vitest';
import { chooseDevice } from '../../src/job/runner.js';
import { cli, folderWith } from '../harness/support.js';
import { imitate } from './devices/imitation.js';
import { compute, storing } from './devices/scenes.js';

const FOUND = [
  { name: 'llvmpipe (LLVM 15.0.6, 256 bits)', kind: 'software', driver: 'Mesa 22.3' },
  { name: 'Radeon RX 7900 XTX', kind: 'hardware', driver: 'radv' },
  { name: 'Radeon RX 7900 XT', kind: 'hardware', driver: 'radv' },
  { name: 'Radeon RX 7900 XT', kind: 'hardware', driver: 'AMD proprietary' },
  { name: 'Intel(R) Arc(tm) A770 (DG2++)', kind: 'hardware', driver: 'anv' },
].map((device, index) => ({ device, index }));

test.each([
  [undefined, 1],
  ['llvmpipe (LLVM 15.0.6, 256 bits)', 0],
  ['radeon rx 7900 xt', 2],
  ['Radeon RX 7900 XT [hardware; AMD proprietary]', 3],
  ['proprietary', 3],
  ['Intel(R) Arc(tm) A770 (DG2++)', 4],
  ['Intel(R', 4],
  ['^llvm|nvidia', 0],
])('%s chooses device %i', (pattern, index) => {
  expect(chooseDevice(FOUND, pattern)).toMatchObject(FOUND[index]);
});

test.runIf(process.platform === 'linux')(
  '--device takes each name as it is printed, that of the second of two equal devices too',
  async () => {
    const at = folderWith({ 'a.scene.json': JSON.stringify(storing(compute(''))) });
    const variables = await imitate({ twice: true });
    const run = (device) => cli(['run', 'a.scene.json', '--backend', 'vulkan', '--device', device], at(), variables);
    const { code, stderr } = await run('absent');
    const names = /there are: (.*)/.exec(stderr)[1].split('; ');
    expect([code, names]).toEqual([2, ['Imitation(TM) GPU [test]', 'Imitation(TM) GPU [test] #2']]);
    for (const name of names) {
      const { code, stdout } = await run(name);
      const [, described] = /^vulkan +(.*), validation on$/m.exec(stdout);
      expect([code, described]).toEqual([0, expect.stringContaining(`${name} [software driver`)]);
      expect((await run(described)).stdout).toContain(described);
    }
    expect((await run('imitation.*#2')).stdout).toContain(names[1]);
  },
  600_000,
);
