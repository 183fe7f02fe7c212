// Pipelines that are checked and legalized with their state.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packagePath } from '../../src/base/files.js';
import { createCompilers } from '../../src/compilers/create.js';
import { check, legalize } from '../../src/index.js';
import { formatOf } from '../../src/job/formats.js';
import { createLoader } from '../../src/prepare/load.js';
import { checkPipeline } from '../../src/targets/check.js';
import { brief, folderWith } from './pipelines.js';

const onScene = (command) => (files, options) => {
  const { path } = folderWith(Object.fromEntries(files.map(({ file, content }) => [file, content])));
  return command([join(path, files.at(-1).file)], options);
};

/** The last of the files is a scene. */
export const scenes = { check: onScene(check), legalize: onScene(legalize) };

const load = createLoader(createCompilers({ cache: true }));

export async function stagesOf(shaders, constants = {}) {
  return (await Promise.all(shaders.map((shader) => load(shader, constants)))).flat();
}

export async function verdictWith(shaders, target, state) {
  return brief(checkPipeline(await stagesOf(shaders), target, state));
}

/** Every way to take one value from each list. */
export const product = (...lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((value) => [...row, value])), [[]]);

export const blendOf = (srcFactor, dstFactor = 'zero') => ({
  color: { operation: 'add', srcFactor, dstFactor },
  alpha: { operation: 'add', srcFactor: 'one', dstFactor: 'zero' },
});

/** Why Dawn refuses each `{ vertex, fragment, state }`, or null. The stages are WGSL. */
export function askDawn(pipelines) {
  const descriptors = pipelines.map(({ vertex, fragment, state = {} }) => {
    const { attributes = [], targets = [{ format: 'rgba8unorm' }], depthStencil, topology, constants } = state;
    const layout = attributes.map(({ location, format }) => {
      return { shaderLocation: location, format: formatOf(format).vertex, offset: 0 };
    });
    const set = Object.fromEntries((constants?.fragment ?? []).map(({ name, value }) => [name, value]));
    return {
      vertex: { code: vertex, buffers: [{ arrayStride: 16, attributes: layout }] },
      fragment: { code: fragment, targets, constants: set },
      primitive: { topology },
      depthStencil: depthStencil ? { format: depthStencil, depthWriteEnabled: false } : undefined,
    };
  });
  const options = { input: JSON.stringify(descriptors), encoding: 'utf8', stdio: 'pipe' } as const;
  return JSON.parse(execFileSync(process.execPath, [packagePath('test/support/dawn-verdicts.js')], options));
}
