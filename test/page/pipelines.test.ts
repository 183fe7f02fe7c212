// The page as `check`, `probe` and `sweep` write it.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FRAGMENT, glsl, VERTEX, WIDE_FRAGMENT } from '../captures/support.js';
import { cli, folderWith } from '../harness/support.js';
import { scenesOf, visit } from './support.js';

async function pageFor(args, files = {}) {
  const at = folderWith(files);
  expect((await cli([...args, '--reporter', 'html'], at())).code).toBe(1);
  rmSync(at('interstage-results/sweep'), { recursive: true, force: true });
  return visit(at('interstage-results/report.html'));
}

const pair = (name, vertex, fragment) => ({ [`${name}.vert`]: vertex, [`${name}.frag`]: fragment });

test('check lists its verdicts by cause', async () => {
  const files = {
    ...pair('a', VERTEX, FRAGMENT),
    ...pair('b', VERTEX, WIDE_FRAGMENT),
    ...pair('c', VERTEX, WIDE_FRAGMENT),
  };
  const page = await pageFor(['check', '.', '--target', 'vulkan'], files);
  expect(await page.locator('.chip').allTextContents()).toEqual(['ok 1', 'error 2']);
  expect(await page.locator('.cause').allTextContents()).toEqual([expect.stringMatching(/^2error\[wider-input\]/)]);
  expect(await page.textContent('.excerpt .faint')).toMatch(/^b\.frag:2:/);
  await page.click('.cause');
  expect(await scenesOf(page)).toEqual(['b', 'c']);
});

test('probe draws a line from each output to the input that it reached', async () => {
  const files = pair(
    'a',
    glsl(
      'layout(location = 1) out float a; layout(location = 4) out float b; layout(location = 6) out int c; void main() {}',
    ),
    glsl(
      'layout(location = 1) in float b; layout(location = 4) in float a; layout(location = 6) flat in int c; void main() {}',
    ),
  );
  const page = await pageFor(['probe', 'a.vert', 'a.frag', '--backend', 'vulkan', '--backend', 'dawn'], files);
  expect(await page.locator('.wiring figcaption').allTextContents()).toEqual(['fragment inputs on vulkan; dawn']);
  // By what stands level with each end of a line on the screen.
  const lines = await page.$$eval('.wires path', (paths) =>
    paths.map((path) => {
      const nameAt = (side, length) => {
        const { y } = DOMPoint.fromPoint(path.getPointAtLength(length)).matrixTransform(path.getScreenCTM());
        const isLevel = ({ top, bottom }) => top <= y && y <= bottom;
        return [...document.querySelectorAll(side)].find((each) => isLevel(each.getBoundingClientRect())).firstChild
          .data;
      };
      return `${nameAt('.output', 0)} -> ${nameAt('.input', path.getTotalLength())} ${path.classList}`;
    }),
  );
  expect(lines).toEqual(['a -> b wrong', 'b -> a wrong', 'c -> c right']);
  expect(await page.locator('.input').last().textContent()).toBe('c flat (vertex 0)');
  expect(await page.textContent('.cause')).toBe('1an input is fed by the wrong output');
});

test("sweep shows a finding's source beside the compiler's output", async () => {
  const flags = ['--compiler', 'naga', '--backend', 'dawn', '--only', 'struct', '--count', '1'];
  const page = await pageFor(['sweep', ...flags]);
  expect(await page.textContent('.message')).toMatch(/finding\.scene\.yaml\n\n.+\n\nCompiler: naga/s);
  const pairs = page.locator('.pair', { hasText: 'out S0' }).first();
  await pairs.waitFor();
  expect(await pairs.locator('figcaption').allTextContents()).toEqual([
    'source',
    expect.stringMatching(/^output: \w+\.wgsl$/),
  ]);
  expect(await pairs.locator('.code').last().textContent()).toContain('@vertex');
});
