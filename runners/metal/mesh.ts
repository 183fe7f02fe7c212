// A draw from a mesh function, and from an object function before it where there is one.
import type { Draw, Triple } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import { Bindings } from './bindings.js';
import { CONSTANTS } from './constants.js';
import type { Functions } from './functions.js';
import { describeOutput } from './pipeline.js';
import { renderDraw } from './render.js';
import type { Resources } from './resources.js';
import { checkThreads, sizeOf } from './threadgroups.js';

const ONE_THREAD: Triple = [1, 1, 1];

export function drawMeshes(resources: Resources, all: Functions, draw: Draw, groups: Triple): void {
  const { runtime, device, languageVersion } = resources.gpu;
  if (CONSTANTS.MTLLanguageVersion[languageVersion] < CONSTANTS.MTLLanguageVersion.Version3_0)
    throw new Unsupported('Metal has mesh functions from macOS 13 on');
  const functions = all.ofDraw(draw, { task: 'Object', mesh: 'Mesh' });
  const [object, mesh] = ['Object', 'Mesh'].map((type) => functions.find((each) => each.type === type));
  const descriptor = runtime.create('MTLMeshRenderPipelineDescriptor');
  if (object) descriptor.send('setObjectFunction:', object.id);
  if (mesh) descriptor.send('setMeshFunction:', mesh.id);
  describeOutput(descriptor, resources, functions, draw);
  const pipeline = device.send(
    'newRenderPipelineStateWithMeshDescriptor:options:reflection:error:',
    descriptor,
    'None',
    null,
  );

  const [objectThreads, meshThreads] = [object?.workgroupSize ?? ONE_THREAD, mesh?.workgroupSize ?? ONE_THREAD];
  if (object) checkThreads(objectThreads, pipeline.send('maxTotalThreadsPerObjectThreadgroup'), 'object function');
  checkThreads(meshThreads, pipeline.send('maxTotalThreadsPerMeshThreadgroup'), 'mesh function');
  const bindings = new Bindings(resources, draw);
  renderDraw(resources, draw, { pipeline, functions, bindings, isEmpty: groups.includes(0) }, (encoder) =>
    encoder.send(
      'drawMeshThreadgroups:threadsPerObjectThreadgroup:threadsPerMeshThreadgroup:',
      sizeOf(groups),
      sizeOf(objectThreads),
      sizeOf(meshThreads),
    ),
  );
  bindings.finish();
}
