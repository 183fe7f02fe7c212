// Windows PowerShell's `>` writes UTF-16 with a byte-order mark.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, legalize } from '../../src/index.js';
import { brief, folderWith } from '../support/pipelines.js';

const littleEndian = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const bigEndian = (text) => littleEndian(text).swap16();

test.each([littleEndian, bigEndian])('a scene, its shaders and their header are read as UTF-16 (%#)', async (saved) => {
  const { path } = folderWith({
    'a.scene.yaml': saved(
      'images: { c: { format: rgba8unorm, size: [4, 4] } }\r\n' +
        'steps: [draw: { shaders: [é.vert, é.frag], vertices: 3, targets: [c] }]\r\n',
    ),
    'uv.h': saved('layout(location = 0) out vec2 uv;'),
    'é.vert': saved('#version 450\r\n#include "uv.h"\r\nvoid main() {}'),
    'é.frag': saved(
      '#version 450\nlayout(location = 0) in vec4 uv; layout(location = 0) out vec4 c;\nvoid main() { c = uv; }',
    ),
  });
  const { diagnostics } = await check([join(path, 'a.scene.yaml')], { target: 'vulkan' });
  expect(brief(diagnostics)).toEqual(['wider-input@0']);
});

test('legalize writes for UTF-16 what it writes for UTF-8', async () => {
  const text = '// naïve 🎨\r\n@fragment fn fs(@location(0) id: u32) {}\r\n';
  const { path } = folderWith({ 'a.wgsl': littleEndian(text) });
  const { files } = await legalize([join(path, 'a.wgsl')], { target: 'webgpu' });
  const plain = await legalize([{ file: 'a.wgsl', content: text }], { target: 'webgpu' });
  expect(Buffer.from(files[0].content).toString()).toContain('@interpolate(flat)');
  expect(files[0].content).toEqual(plain.files[0].content);
});
