// Reads render pipelines as JSON, and prints why Dawn refuses each, or null. Its null backend validates with no driver.
import { readFileSync } from 'node:fs';
import { create } from 'webgpu';

const gpu = create(['backend=null']);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ['dual-source-blending', 'clip-distances'] });
const verdicts = [];
for (const { vertex, fragment, ...rest } of JSON.parse(readFileSync(0, 'utf8'))) {
  device.pushErrorScope('validation');
  const stage = ({ code, ...more }) => ({ module: device.createShaderModule({ code }), ...more });
  device.createRenderPipeline({ layout: 'auto', vertex: stage(vertex), fragment: stage(fragment), ...rest });
  verdicts.push((await device.popErrorScope())?.message ?? null);
}
// Naming `gpu` here keeps it from being collected under the device.
process.stdout.write(JSON.stringify(verdicts), () => process.exit(gpu ? 0 : 1));
