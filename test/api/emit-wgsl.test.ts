// What --emit wgsl writes knows nothing of what will be bound, so it must work the rest out as it runs on Dawn.
import { expect, test } from 'vitest';
import { legalize } from '../../src/index.js';
import { cover, expectReads, glsl, type Trial, u8, u32, useRunners } from '../translate/wgsl/harness.js';

useRunners();

async function emitted(shader) {
  const { files, diagnostics } = await legalize([shader], { target: 'webgpu', emit: 'wgsl' });
  expect(diagnostics).toEqual([]);
  return { file: files[0].name, content: files[0].content };
}

test("a runtime array's length follows the buffer that is bound", async () => {
  const source = glsl(
    'comp',
    `layout(std430, binding = 0) writeonly buffer Result { uint lengths[2]; };
     layout(std430, binding = 1) readonly buffer Cells { vec4 head[2]; vec3 cells[]; };
     layout(std430, binding = 2) readonly buffer Words { uint count; uint words[]; };
     void main() { lengths[0] = cells.length(); lengths[1] = words.length(); }`,
  );
  const build = (shader) => (trial: Trial) =>
    [48, 80, 272].map((bytes) => {
      const [result, given] = [8, bytes].map((size) => trial.buffer(new Uint8Array(size)));
      trial.compute(shader, [{ buffer: result }, { buffer: given }, { buffer: given }]);
      trial.readBuffer(result);
      return u32((bytes - 32) / 16, (bytes - 4) / 4);
    });
  await expectReads(build(source), ['vulkan']);
  await expectReads(build(await emitted(source)), ['dawn']);
});

test('a comparison sampler compares', async () => {
  const source = glsl(
    'frag',
    `layout(binding = 0) uniform sampler2DShadow shadow;
     layout(location = 0) out vec4 pixel;
     float lit(float depth) { return texture(shadow, vec3(0.5, 0.5, depth)); }
     void main() { pixel = vec4(lit(0.2), lit(0.7), textureLod(shadow, vec3(0.5, 0.5, 0.4), 0), 0.2); }`,
  );
  const build = (shader, isSplit) => (trial: Trial) =>
    (['less', 'greater'] as const).map((compare) => {
      const image = trial.filled('depth16unorm', [1, 1], Uint16Array.of(0x8000));
      const [sampler, color] = [trial.sampler({ compare }), trial.image('rgba8unorm', [1, 1])];
      trial.render([cover, shader], color, isSplit ? [{ image }, { sampler }] : [{ image, sampler }]);
      trial.read(color);
      return compare === 'less' ? u8(255, 0, 255, 51) : u8(0, 255, 0, 51);
    });
  await expectReads(build(source, false), ['vulkan']);
  await expectReads(build(await emitted(source), true), ['dawn']);
});
