// A compiler may do as it likes with what is undefined or inexact, and with nothing else.
import { describe, expect, test } from 'vitest';
import { glsl, useExaminer } from './support.js';

const examine = useExaminer();

const INPUTS = `layout(location = 0) in vec2 uv; layout(location = 1) flat in int n;
layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec2 c;`;
const fragment = (statements) => glsl(`${INPUTS} void main() { c.x = uv.x * 3; ${statements} }`);
const kernel = (statements) =>
  glsl(`layout(local_size_x = 8) in; layout(binding = 0) buffer B { uint total; uint last; float own[8]; float other[8]; };
shared float s[8]; void main() { uint i = gl_LocalInvocationIndex; if (gl_WorkGroupID != uvec3(0)) return; own[i] *= 3; ${statements} }`);

const [UNSET, READ, OPERATION, RACE] = [
  'an unset variable or output',
  'a read out of bounds',
  'an operation with no defined result',
  'a race between invocations',
];

describe('no compiler is accused for', () => {
  test.each([
    ['an unset variable', 'a.frag', fragment('float u PICK(, = 5); c.y = u;'), UNSET],
    ['an unset output', 'a.frag', fragment('PICK(, c.y = 5;)'), UNSET],
    ['an index past a local array', 'a.frag', fragment('float a[2] = { uv.x, uv.y }; c.y = a[PICK(n, n & 1)];'), READ],
    ['an index past a vector', 'a.frag', fragment('c.y = uv[PICK(n, n & 1)];'), READ],
    ['a fetch outside an image', 'a.frag', fragment('c.y = PICK(texelFetch(t, ivec2(500), 0).r, 5);'), READ],
    [
      'a power of a negative number',
      'a.frag',
      fragment('c.y = pow(PICK(uv.x - 0.5, abs(uv.x - 0.5)), 2.0);'),
      OPERATION,
    ],
    ['a division by zero', 'a.frag', fragment('c.y = float(7 / PICK(n, (n == 0 ? 1 : n)));'), OPERATION],
    ['a long shift', 'a.frag', fragment('c.y = float(3u << PICK(n + 32, 1)) * float(n >= 0 && n < 32);'), OPERATION],
    [
      'a hash of a sine',
      'a.frag',
      fragment('c.y = fract(sin(uv.x * PICK(12.9898, 12.98981)) * 43758.5);'),
      'precision',
    ],
    [
      'a threshold on such a hash',
      'a.frag',
      fragment('c.y = step(0.8, fract(sin(uv.x * PICK(78.233, 78.23301)) * 43758.5));'),
      'precision',
    ],
    ['stores that race', 'a.comp', kernel('PICK(, if (i == 3)) last = i;'), RACE],
    ['a read that races', 'a.comp', kernel('s[i] = own[i]; PICK(, barrier();) other[i] = s[7 - i] PICK(, + 1);'), RACE],
    ['the order of atomics', 'a.comp', kernel('other[i] = PICK(, 7 -) atomicAdd(total, 1);'), RACE],
    ['unset workgroup memory', 'a.comp', kernel('PICK(, s[i] = 5;) other[i] = s[i];'), UNSET],
  ])('%s', async (_, file, source, cause) => {
    expect(await examine(file, source)).toMatchObject({ verdict: 'same', causes: expect.arrayContaining([cause]) });
  });
});

describe('a wrong value is still seen', () => {
  test.each([
    ['beside an unset one', 'a.frag', fragment('c.x += PICK(0.0, 0.1);')],
    [
      'where the index is within its array',
      'a.frag',
      fragment('float a[2] = { uv.x, uv.y }; c.y = a[PICK(n, 1 - n)];'),
    ],
    ['that is half a percent off', 'a.frag', fragment('c.y = exp(sin(uv.y)) * PICK(1.0, 1.005);')],
    ['in a sum of atomics', 'a.comp', kernel('atomicAdd(total, PICK(i, i / 2));')],
    ['across a barrier', 'a.comp', kernel('s[i] = own[i]; barrier(); other[i] = s[PICK(7 - i, i)];')],
    ['that every invocation stores', 'a.comp', kernel('last = PICK(77, 78);')],
  ])('%s', async (_, file, source) => {
    expect((await examine(file, source)).verdict).toBe('different');
  });
});

test('a barrier that some invocations miss spoils the trial', async () => {
  const { reason } = await examine('a.comp', kernel('if (i > 3) return; barrier();'));
  expect(reason).toBe('every trial has a barrier that only some invocations reach');
});

describe('agreement is inconclusive for', () => {
  const alone = (statements) => glsl(`${INPUTS} void main() { ${statements} }`);

  test.each([
    ['a black picture', alone('c = uv * step(1e6, dot(uv, uv) + sqrt(abs(uv.x)));'), /only zeros and ones/],
    ['a stage that discards all', alone('c = uv; discard;'), /wrote nothing/],
    ['one that is all unset', alone('vec2 u; c = u * uv;'), /depends on an unset variable/],
    [
      'an endless loop',
      alone('c = uv; for (;;) { c += 1; if (c.x < -9) break; }'),
      /every trial has a loop that runs too long/,
    ],
    [
      'a write past an array',
      alone('float a[2]; a[2 + (n & 1)] = 1; c = uv + a[0];'),
      /every trial has a write out of bounds/,
    ],
  ])('%s', async (_, source, reason) => {
    expect(await examine('a.frag', source)).toMatchObject({
      verdict: 'inconclusive',
      reason: expect.stringMatching(reason),
    });
  });
});

test('across devices, a sample with no defined derivative may take any level', async () => {
  const sample = (other) =>
    fragment(`if (uv.x > 0.3) c.y = PICK(textureOffset(t, vec2(0.4), ivec2(1)), ${other}).r; else c.y = 2;`);
  const coarse = sample('textureLodOffset(t, vec2(0.4), 2, ivec2(1))');
  expect(await examine('a.frag', coarse, { portable: true })).toMatchObject({ verdict: 'same', causes: ['precision'] });
  expect(await examine('a.frag', coarse)).toMatchObject({ verdict: 'different' });
});

test('nor is another device accused for a power of what rounding may take below 0', async () => {
  const source = fragment('c.y = pow(sqrt(uv.x * uv.x) - abs(uv.x) + PICK(1e-6, -1e-6), 7.5);');
  expect(await examine('a.frag', source, { portable: true })).toMatchObject({
    verdict: 'same',
    causes: expect.arrayContaining(['precision']),
  });
});
