// What ten times the headers, includes or varyings costs `check` and `legalize`, in each language. It needs a built
// checkout, and fails if a tenfold input takes over 15 times as long and over a second:
//   node scripts/bench/growth.js [PATTERN]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/src/cli/bin.cjs', import.meta.url));
const MOST_GROWTH = 15;
const ROUNDS = 3;

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const include = (index) => `#include "${index}.h"`;
const helper = (index) => `float helper${index}(float x) { return x + ${index}.0; }\n`;
const guarded = (index, text) => `#ifndef H${index}\n#define H${index}\n${text}#endif\n`;
const headers = (count, textOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.h`, textOf(index)]));
const nextTwice = (count, index) => (index + 1 < count ? lines(2, () => include(index + 1)) : '');

/** Each gives the headers, and the lines with which the shader includes them. */
const HEADER_SHAPES = {
  headers: [400, (n) => [headers(n, (i) => guarded(i, helper(i))), lines(n, include)]],
  'includes of one guarded header': [
    2000,
    (n) => [headers(1, () => guarded(0, lines(200, helper))), lines(n, () => include(0))],
  ],
  'guarded headers, each including the next twice': [
    6,
    (n) => [headers(n, (i) => guarded(i, nextTwice(n, i) + helper(i))), include(0)],
  ],
  '#pragma once headers, each including the next twice': [
    6,
    (n) => [headers(n, (i) => `#pragma once\n${nextTwice(n, i)}`), include(0)],
  ],
  'unguarded headers, each including the next twice': [4, (n) => [headers(n, (i) => nextTwice(n, i)), include(0)]],
  'headers that all include each other': [2, (n) => [headers(n, () => lines(n, include)), include(0)]],
};

const INCLUDERS = {
  glsl: (text) => ({ 'a.comp': `#version 450\n${text}\nvoid main() {}\n` }),
  hlsl: (text) => ({ 'a.hlsl': `${text}\n[numthreads(1, 1, 1)] void main() {}\n` }),
  msl: (text) => ({ 'a.metal': `${text}\nkernel void k() {}\n` }),
};

const spirv = (model, storage, n, prefix) => `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint ${model} %main "main" ${lines(n, (i) => `%v${i}`)}
${model === 'Fragment' ? 'OpExecutionMode %main OriginUpperLeft' : ''}
${lines(n, (i) => `OpName %v${i} "${prefix}${i}"`)}
${lines(n, (i) => `OpDecorate %v${i} Location ${prefix === 'a' ? i : n + i}`)}
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%pointer = OpTypePointer ${storage} %float
${lines(n, (i) => `%v${i} = OpVariable %pointer ${storage}`)}
%main = OpFunction %void None %signature
%start = OpLabel
${model === 'Fragment' ? lines(n, (i) => `%x${i} = OpLoad %float %v${i}`) : ''}
OpReturn
OpFunctionEnd
`;

/** The outputs are `a0`, `a1` and so on. Inputs with another prefix match none, by name or by location. */
const VARYINGS = {
  glsl: (n, p, at) => ({
    'a.vert': `#version 450\n${lines(n, (i) => `layout(location = ${i}) out float a${i};`)}void main() {}`,
    'a.frag': `#version 450\n${lines(n, (i) => `layout(location = ${at + i}) in float ${p}${i};`)}
      layout(location = 0) out float sum;\nvoid main() {\n${lines(n, (i) => `sum += ${p}${i};`)}}`,
  }),
  hlsl: (n, p, at) => ({
    'a.hlsl': `struct Sent { float4 p : SV_Position;\n${lines(n, (i) => `[[vk::location(${i})]] float a${i} : A${i};`)}};
      struct Got {\n${lines(n, (i) => `[[vk::location(${at + i})]] float ${p}${i} : A${i};`)}};
      [shader("vertex")] Sent vs() { return (Sent)0; }
      [shader("pixel")] float4 fs(Got g) : SV_Target { return g.${p}0; }`,
  }),
  spirv: (n, p) => ({
    'a.vert.spvasm': spirv('Vertex', 'Output', n, 'a'),
    'a.frag.spvasm': spirv('Fragment', 'Input', n, p),
  }),
  wgsl: (n, p, at) => ({
    'a.wgsl': `struct Sent { @builtin(position) p: vec4f,\n${lines(n, (i) => `@location(${i}) a${i}: f32,`)}}
      struct Got {\n${lines(n, (i) => `@location(${at + i}) ${p}${i}: f32,`)}}
      @vertex fn vs() -> Sent { return Sent(); }
      @fragment fn fs(g: Got) -> @location(0) vec4f { return vec4f(1); }`,
  }),
  msl: (n, p) => ({
    'a.metal': `struct Sent { float4 p [[position]];\n${lines(n, (i) => `float a${i};`)}};
      struct Got {\n${lines(n, (i) => `float ${p}${i};`)}};
      vertex Sent vs() { return Sent{}; }
      fragment float4 fs(Got g [[stage_in]]) { return 1; }`,
  }),
};
const TARGETS = { wgsl: 'webgpu', msl: 'metal' };

const cases = [
  ...Object.entries(INCLUDERS).flatMap(([language, shaderOf]) =>
    Object.entries(HEADER_SHAPES).map(([shape, [count, make]]) => {
      const filesOf = (n) => {
        const [files, text] = make(n);
        return { ...files, ...shaderOf(text) };
      };
      return { language, shape, count, filesOf };
    }),
  ),
  ...Object.entries(VARYINGS).flatMap(([language, make]) => [
    { language, shape: 'varyings that match', count: 200, filesOf: (n) => make(n, 'a', 0) },
    { language, shape: 'varyings that match nothing', count: 200, filesOf: (n) => make(n, 'b', n) },
  ]),
];

/** The least of a few runs, in milliseconds, with no cache. */
function time(command, language, files) {
  const folder = mkdtempSync(join(tmpdir(), 'interstage-growth-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const shaders = Object.keys(files).filter((name) => !name.endsWith('.h'));
  const more = command === 'legalize' ? ['--out-dir', 'out'] : [];
  const args = [CLI, command, ...shaders, '--target', TARGETS[language] ?? 'vulkan', '--no-cache', ...more];
  const runs = Array.from({ length: ROUNDS }, () => {
    const began = performance.now();
    const { status } = spawnSync(process.execPath, args, { cwd: folder, stdio: 'ignore' });
    return { status, milliseconds: Math.round(performance.now() - began) };
  });
  rmSync(folder, { recursive: true });
  return runs.sort((a, b) => a.milliseconds - b.milliseconds)[0];
}

const wanted = new RegExp(process.argv[2] ?? '');
for (const { language, shape, count, filesOf } of cases) {
  for (const command of ['check', 'legalize']) {
    const name = `${language} ${command}: ${count} ${shape}`;
    if (!wanted.test(name)) continue;
    const [small, large] = [count, 10 * count].map((n) => time(command, language, filesOf(n)));
    const growth = large.milliseconds / small.milliseconds;
    const show = ({ milliseconds, status }) => `${milliseconds} ms (exit ${status})`;
    console.log(`${name}: ${show(small)}; ten times that: ${show(large)}; ${growth.toFixed(1)}x`);
    if (growth > MOST_GROWTH && large.milliseconds > 1000) process.exitCode = 1;
  }
}
