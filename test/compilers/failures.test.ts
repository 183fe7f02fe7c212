import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { describeCompiler } from '../../src/compilers/describe.js';
import { UNDER_WINE } from '../support/platform.js';
import { compilers, folderWith, fragment, listings, program, putOnPath, setVariable } from './support.js';

const compile = () => compilers.compile({ file: 'a.frag', content: fragment('1') });
const cross = () =>
  compilers.spirvCross(new Uint32Array(5), { to: 'msl', entryPoint: 'main', stage: 'vertex' }, 'a.vert');

test.each([
  ['process.abort()', /^a\.vert: spirv-cross crashed \(\w+\)/],
  ['console.error("no"); process.exit(1)', 'a.vert: no'],
  ['process.exit(2)', 'a.vert: spirv-cross exited with 2 and no message'],
  ['', 'a.vert: spirv-cross reported success and wrote nothing'],
])('a program that does %j gives a clear error', async (body, message) => {
  putOnPath(folderWith(program('spirv-cross', body))('bin'));
  await expect(cross()).rejects.toThrow(message);
});

test('a program that hangs is stopped', async () => {
  putOnPath(folderWith(program('spirv-cross', 'setInterval(() => {}, 1000)'))('bin'));
  setVariable('INTERSTAGE_COMPILER_TIMEOUT', '0.2');
  await expect(cross()).rejects.toThrow('a.vert: spirv-cross hung: it was stopped after 0.2 s');
});

test('a validator that crashes gives no verdict', async () => {
  putOnPath(folderWith(program('spirv-val', 'process.abort()'))('bin'));
  await expect(compilers.validate(new Uint32Array(5))).rejects.toThrow('spirv-val crashed');
  expect(await describeCompiler('SPIRV-Tools')).toMatchObject({ remedy: expect.stringContaining('does not run') });
});

// Under Wine shaderc is only a program.
test.skipIf(UNDER_WINE)('a hang in the library costs one shader', async () => {
  await compile();
  // Each macro doubles the next, and the preprocessor has 2^40 empty expansions to make.
  const macros = Array.from({ length: 40 }, (_, n) => `#define M${n} M${n + 1} M${n + 1}\n`).join('');
  setVariable('INTERSTAGE_COMPILER_TIMEOUT', '0.5');
  const stuck = compilers.compile({ file: 'stuck.frag', content: fragment('1', `${macros}#define M40\nM0`) });
  setVariable('INTERSTAGE_COMPILER_TIMEOUT', undefined);
  const after = listings({ file: 'a.frag', content: fragment('0.625') });
  await expect(stuck).rejects.toThrow(/^stuck\.frag: shaderc hung: it was stopped after 0.5 s/);
  expect((await after)[0]).toContain('0.625');
});

test.skipIf(process.platform === 'win32')('a crash in the library costs one shader', async () => {
  await compile();
  const children = execFileSync('ps', ['-A', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' });
  const worker = Number(new RegExp(`^ *${process.pid} +(\\d+) .*worker/main`, 'm').exec(children)?.[1]);
  process.kill(worker, 'SIGSTOP');
  const [lost, after] = [compile(), compile()];
  process.kill(worker, 'SIGKILL');
  await expect(lost).rejects.toThrow('a.frag: shaderc crashed (SIGKILL)');
  expect(await after).toHaveLength(1);
});
