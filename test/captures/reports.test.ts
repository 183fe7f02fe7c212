import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { XmlDocument, XsdValidator } from 'libxml2-wasm';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { probe } from '../../src/index.js';
import { folderWith } from '../support/pipelines.js';
import { COMPUTE, FRAGMENT, fixture, glsl, VERTEX, verdictsOf, WIDE_FRAGMENT } from './support.js';

const SCHEMA = packagePath('node_modules/mocha-junit-reporter/test/resources/jenkins-junit.xsd');

/** Each test case's name, with the element inside it. */
function casesIn(file) {
  const document = XmlDocument.fromBuffer(readFileSync(file));
  XsdValidator.fromDoc(XmlDocument.fromBuffer(readFileSync(SCHEMA))).validate(document);
  const cases = document.find('//testcase').map((each) => [each.attr('name').value, each.get('*')?.name ?? '']);
  return Object.fromEntries(cases);
}

describe('check', () => {
  const FILES = {
    ...{ 'a.vert': VERTEX, 'a.frag': WIDE_FRAGMENT, 'b.vert': VERTEX, 'b.frag': WIDE_FRAGMENT },
    ...{ 'c.vert': VERTEX, 'c.frag': FRAGMENT, 'd.rgen': '' },
  };

  test('shows each cause once, with the pipelines that have it', () => {
    const { stdout } = folderWith(FILES).interstage('check', '.', '--target', 'vulkan');
    expect(stdout.match(/error\[/g)).toHaveLength(1);
    expect(stdout.slice(stdout.indexOf('  in 2'))).toBe(`  in 2 pipelines:
    a
    b (b.frag:2)

unknown: ray-tracing stages are not read
  in the pipeline d

Vulkan: 4 pipelines: 1 ok, 2 error, 1 unknown
`);
  });

  test('writes JUnit and annotations', () => {
    const { path: folder, interstage } = folderWith({ ...FILES, 'e.vert.spv': 'junk' });
    const { stdout } = interstage('check', '.', '--target', 'vulkan', '--reporter', 'junit', '--reporter', 'github');
    const cases = casesIn(join(folder, 'interstage-results', 'junit.xml'));
    expect(cases).toEqual({ a: 'failure', b: 'failure', c: '', d: 'skipped', e: 'error' });
    expect(stdout.match(/^::error .*?::/gm)).toEqual([
      '::error file=a.frag,line=2,title=wider-input::',
      '::error file=b.frag,line=2,title=wider-input::',
      '::error file=e.vert.spv,title=malformed-module::',
    ]);
  });

  test('annotates the archive for a module in it, and reports damage as an error', () => {
    const bytes = Buffer.concat([readFileSync(fixture('fossilize', 'recorder.foz')), Buffer.alloc(99)]);
    const { path: folder, interstage } = folderWith({ 'a.foz': bytes });
    const flags = ['--target', 'vulkan', '--reporter', 'junit=j.xml', '--reporter', 'github'];
    const { stdout, stderr, status } = interstage('check', 'a.foz', ...flags);
    expect(stdout).toMatch(/^::error file=a.foz,title=missing-output::/m);
    expect(stderr).toMatch(/^error: a.foz is damaged/);
    expect(Object.values(casesIn(join(folder, 'j.xml'))).at(-1)).toBe('error');
    expect(status).toBe(2);
  });

  test('reports shader files as one pipeline, and leaves their JSON as it was', () => {
    const { path: folder, interstage } = folderWith(FILES);
    const { stdout } = interstage(
      'check',
      'a.vert',
      'a.frag',
      '--target',
      'vulkan',
      '--json',
      '--reporter',
      'junit=j.xml',
    );
    expect(Object.keys(JSON.parse(stdout))).toEqual(['diagnostics']);
    expect(casesIn(join(folder, 'j.xml'))).toEqual({ a: 'failure' });
  });
});

describe('probe', () => {
  const pair = (first, second) => `layout(location = 1) ${first}; layout(location = 4) ${second}; void main() {}`;
  const FILES = {
    ...{ 'a.vert': glsl(pair('out vec2 uv', 'out vec2 fog')), 'a.frag': glsl(pair('in vec2 fog', 'in vec2 uv')) },
    ...{ 'b.vert': VERTEX, 'b.frag': FRAGMENT, 'c.comp': COMPUTE },
  };

  test('gives each pipeline a verdict, and keeps the faulty ones', () => {
    const { path: folder, interstage } = folderWith(FILES);
    const flags = ['--backend', 'vulkan', '--keep', 'kept', '--reporter', 'junit=j.xml', '--reporter', 'json=j.json'];
    const { stdout, status } = interstage('probe', '.', ...flags);
    expect(stdout).toMatch(
      /faulty in the pipeline a\n[\s\S]*CROSSED[\s\S]*\n3 pipelines: 1 sound, 1 faulty, 1 unmeasured\n/,
    );
    expect(casesIn(join(folder, 'j.xml'))).toEqual({ a: 'failure', b: '', c: 'skipped' });
    const { wires } = JSON.parse(readFileSync(join(folder, 'j.json'), 'utf8'));
    expect(new Set(wires.map(({ pipeline, fault }) => `${pipeline} ${fault}`))).toEqual(
      new Set(['a crossed', 'b null']),
    );
    expect(readdirSync(join(folder, 'kept'))).toEqual(['1-a']);
    expect(existsSync(join(folder, 'kept', '1-a', 'probe.scene.yaml'))).toBe(true);
    expect(status).toBe(1);
  });

  test('passes beside a compute shader, which has no wires, but not beside a stage that it cannot read', () => {
    const { 'a.vert': _, 'a.frag': __, ...sound } = FILES;
    expect(folderWith(sound).interstage('probe', '.', '--backend', 'vulkan').status).toBe(0);
    expect(folderWith({ ...sound, 'd.rgen': '' }).interstage('probe', '.', '--backend', 'vulkan').status).toBe(2);
  });

  test("runs an archive's stages with their own constants, from code", async () => {
    const report = await probe([fixture('fossilize', 'recorder.foz')], { backends: ['vulkan'] });
    const verdicts = Object.values(verdictsOf(report));
    expect(verdicts.join(' ')).toBe('sound sound sound sound faulty unmeasured faulty unmeasured unmeasured');
    const sized = report.wires.filter(({ pipeline, stage }) => pipeline.endsWith('4') && stage === 'fragment');
    expect(sized.map(({ from }) => from)).toEqual(['weights[0]', 'weights[1]', 'weights[2]']);
  });
});
