// Small pipelines in memory, for the checker and the legalizer.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { check, legalize, reflect } from '../../src/index.js';

export const glsl = (stage, declarations, body = '') => ({
  file: `shader.${stage}`,
  content: `#version 450\n${declarations.replace(/@(\d+)(?:\.(\d))? /g, (_, location, component) => `layout(location = ${location}${component ? `, component = ${component}` : ''}) `)}\nvoid main() { ${body} }\n`,
});

/** `decorations` and `globals` are instructions split by `;`. `Output %x %f32` declares a variable. */
export function assembly(model, listed, decorations, globals, body = '') {
  const lines = (text) => text.replaceAll(';', '\n');
  const variables = globals.replace(
    /(Input|Output) %(\w+) (%\w+)/g,
    '%to_$2 = OpTypePointer $1 $3;%$2 = OpVariable %to_$2 $1',
  );
  const content = `OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint ${model} %main "main" ${listed}
    ${lines(decorations)}
    %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%f32 = OpTypeFloat 32\n%i32 = OpTypeInt 32 1\n%vec4 = OpTypeVector %f32 4
    ${lines(variables)}
    %main = OpFunction %void None %fn\n%entry = OpLabel\n${lines(body)}\nOpReturn\nOpFunctionEnd\n`;
  return { file: `${model}.spvasm`, content };
}

export const msl = (...sources) => sources.map((content, index) => ({ file: `${index}.metal`, content }));

export const glslPair = (outputs, inputs) => [glsl('vert', outputs), glsl('frag', inputs)];

export const wgslPair = (outputs, inputs, shared = '') => [
  {
    file: 'vertex.wgsl',
    content: `${shared}\nstruct V { @builtin(position) p: vec4f, ${outputs} }\n@vertex fn vs() -> V { return V(); }\n`,
  },
  { file: 'fragment.wgsl', content: `${shared}\nstruct F { ${inputs} }\n@fragment fn fs(f: F) {}\n` },
];

export const mslPair = (outputs, inputs, shared = '') => [
  {
    file: 'vertex.metal',
    content: `${shared}\nstruct V { float4 p [[position]]; ${outputs} };\nvertex V vs() { return {}; }\n`,
  },
  {
    file: 'fragment.metal',
    content: `${shared}\nstruct F { ${inputs} };\nfragment float4 fs(F f [[stage_in]]) { return shade(f); }\n`,
  },
];

export const kernels = (written, read) => [
  { file: 'vertex.metal', content: `struct Out { ${written} };\nkernel void vs(device Out* out [[buffer(28)]]) {}\n` },
  { file: 'control.metal', content: `struct In { ${read} };\nkernel void tcs(device In* in [[buffer(22)]]) {}\n` },
];

/** Each diagnostic as `code`, or `code?` for a warning, with `@location` if it has one. */
export const brief = (diagnostics) =>
  diagnostics.map(
    ({ code, severity, location }) =>
      `${code}${severity === 'warning' ? '?' : ''}${location === null ? '' : `@${location}`}`,
  );

export const verdict = async (shaders, target, options = {}) =>
  brief((await check(shaders, { target, ...options })).diagnostics);

/** Legalizes, shows that a second pass changes nothing, and returns the wires between the first two stages. */
export async function repaired(shaders, target, options = {}) {
  const once = await legalize(shaders, { target, ...options });
  expect(brief(once.diagnostics.filter(({ severity }) => severity === 'error'))).toEqual([]);
  const files = once.files.map(({ name, content }) => ({ file: name, content }));
  const twice = await legalize(files, { target, ...options });
  expect(twice.changes).toEqual([]);
  expect(twice.files.map(({ content }) => Buffer.from(content))).toEqual(
    files.map(({ content }) => Buffer.from(content)),
  );
  const { boundaries } = await reflect(files);
  const { rows } = boundaries.find(({ writer, reader }) => writer && reader) ?? boundaries[0];
  const show = (value) =>
    value
      ? [value.path.replace(/^\w+\./, ''), value.type, value.interpolation === 'flat' && 'flat']
          .filter(Boolean)
          .join(' ')
      : '-';
  return rows.map(({ output, input }) => {
    const { user, offset, location, component } = output ?? input;
    return `${user ?? offset ?? location ?? 'named'}${component ? `.${component}` : ''}: ${show(output)} > ${show(input)}`;
  });
}

export async function refusal(shaders, target, options = {}) {
  const { ok, files, diagnostics } = await legalize(shaders, { target, ...options });
  expect({ ok, files }).toEqual({ ok: false, files: [] });
  return brief(diagnostics);
}

/** A folder that lasts as long as the test, and the command line run in it. */
export function folderWith(files = {}) {
  const path = mkdtempSync(join(tmpdir(), 'interstage é '));
  // On Windows a process that is still ending holds its working folder.
  onTestFinished(() => rm(path, { recursive: true, force: true, maxRetries: 20 }));
  const write = (name, content) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const env = { ...process.env, NO_COLOR: '1' };
  const interstage = (...args) =>
    spawnSync(process.execPath, [packagePath('dist/src/cli/bin.cjs'), ...args], { cwd: path, env, encoding: 'utf8' });
  return { path, write, interstage };
}
