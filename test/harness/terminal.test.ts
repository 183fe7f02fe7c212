import { expect, test } from 'vitest';
import { TerminalReporter } from '../../src/report/terminal.js';
import { setVariable } from '../compilers/support.js';
import { resultOf, runOf } from '../report/support.js';

function shown(isTTY, message = 'a.scene.yaml:3: wrong\n  [0]') {
  let text = '';
  const write = (more) => {
    text += more;
  };
  const reporter = new TerminalReporter({ isTTY, columns: 80, write });
  const device = { name: 'Fake', kind: 'software', driver: '1.0' };
  const results = [
    { scene: 'a.scene.yaml', backend: 'dawn', device, status: 'fail', message, fault: true, repeat: 'again' },
    { scene: 'b.scene.yaml', backend: 'dawn', device, status: 'skip', message: 'no wings', fault: false },
  ];
  const start = { backends: [{ backend: 'dawn', device, validation: true }], planned: 2 };
  reporter.begin(start);
  for (const result of results) reporter.result(result);
  reporter.end({ ...start, results, duration: 1500 });
  return text;
}

test('a log gets plain lines', () => {
  setVariable('FORCE_COLOR', '');
  expect(shown(false)).toBe(`dawn    Fake [software driver; 1.0], validation on

fail    dawn   a.scene.yaml
        a.scene.yaml:3: wrong
          [0]
        repeat: again
skip    dawn   b.scene.yaml  no wings

fail    dawn   a.scene.yaml

0 passed, 1 failed, 1 skipped (1.5 s)
`);
});

test('a terminal gets a progress line, and colour unless NO_COLOR is set', () => {
  for (const [name, value] of Object.entries({ TERM: 'xterm', FORCE_COLOR: '', NO_COLOR: '' }))
    setVariable(name, value);
  expect(shown(true)).toContain('\x1b[31mfail');
  setVariable('NO_COLOR', '1');
  expect(shown(true)).toContain('[##########----------] 1/2, 1 at fault');
  expect(shown(true).replaceAll('\r\x1b[K', '')).not.toContain('\x1b');
});

test("a driver's words can steer neither the terminal nor a CI system", () => {
  setVariable('FORCE_COLOR', '');
  const text = shown(false, '\x1b[2Jclean\r\n  ::error::boo\n##[group]x');
  expect(text).not.toContain('\x1b');
  expect(text).not.toMatch(/^\s*::|##\[/m);
});

test('skips are summed up by reason, unless they are asked for or are faults', () => {
  const skip = (scene, message, more = {}) => resultOf(scene, 'skip', { message, ...more });
  const results = [
    skip('a', 'a/x.frag:3 needs wings'),
    skip('b', 'the scene is only for dawn', { otherBackend: true }),
    skip('c', 'the scene is only for metal', { otherBackend: true }),
    skip('d', 'c/y.comp:12 needs wings'),
    skip('e', 'it needs Vulkan 1.3'),
    skip('f', 'it needs Vulkan 1.4'),
    skip('g', 'it needs Vulkan 1.4', { fault: true }),
  ];
  function skipsShown(options) {
    const parts = [];
    const reporter = new TerminalReporter({ write: (text) => parts.push(text) }, options);
    for (const result of results) reporter.result(result);
    reporter.end(runOf(results));
    return parts.join('').split('\n\n')[0].split('\n');
  }
  setVariable('FORCE_COLOR', '');
  expect(skipsShown({})).toEqual([
    'skip    vulkan g  it needs Vulkan 1.4',
    'skip    vulkan a and 1 more  a/x.frag:3 needs wings',
    'skip    vulkan e  it needs Vulkan 1.3',
    'skip    vulkan f  it needs Vulkan 1.4',
    'skip    not meant for the backend: 2 scenes on vulkan',
    '        --list-skips names each',
  ]);
  expect(skipsShown({ listSkips: true })).toHaveLength(7);
});
