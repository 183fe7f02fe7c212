// Matches what a step binds with what its shaders ask for.
import { Unsupported, UserError } from '../base/errors.js';
import { DIALECT_TRAITS, traitsOf } from '../dialects/dialects.js';
import type { EntryPoint, PipelineStage, Resource, ResourceKind } from '../interface/module.js';
import type { Binding, Descriptor } from '../job/job.js';
import type { Bind, Script, ScriptProgram } from './script.js';

type Field = 'buffer' | 'image' | 'sampler';

const FIELDS: Readonly<Record<ResourceKind, readonly Field[]>> = {
  'uniform-buffer': ['buffer'],
  'storage-buffer': ['buffer'],
  'uniform-texel-buffer': ['buffer'],
  'storage-texel-buffer': ['buffer'],
  'sampled-image': ['image'],
  'storage-image': ['image'],
  sampler: ['sampler'],
  'combined-image-sampler': ['image', 'sampler'],
};

const article = (field: Field): string => (field === 'image' ? 'an image' : `a ${field}`);

function subjectOf({ file, dialect }: EntryPoint, { name, set, binding, inArgumentBuffer }: Resource): string {
  const hasSet = inArgumentBuffer || !DIALECT_TRAITS[dialect].bindsPerStage;
  return `\`${name || 'a resource'}\` in ${file} (${hasSet ? `set ${set}, ` : ''}binding ${binding})`;
}

/** A bind for one stage wins over a bind for all. An image and its sampler may be bound apart. */
function descriptorsFor(entryPoint: EntryPoint, resource: Resource, binds: readonly Bind[]): Descriptor[] | undefined {
  const here = binds
    .filter(({ set, binding }) => set === resource.set && binding === resource.binding)
    .filter(({ inArgumentBuffer }) => [undefined, resource.inArgumentBuffer ?? false].includes(inArgumentBuffer))
    .filter(({ stage = entryPoint.stage }) => stage === entryPoint.stage)
    .sort((a, b) => Number(a.stage === undefined) - Number(b.stage === undefined));
  const [first, second] = FIELDS[resource.kind].map((field) => {
    const bind = here.find(({ descriptors }) => descriptors.every((descriptor) => descriptor[field] !== undefined));
    if (bind || resource.conditional) return bind;
    const subject = subjectOf(entryPoint, resource);
    throw new UserError(here.length === 0 ? `nothing is bound to ${subject}` : `${subject} needs ${article(field)}`);
  });
  if (!first) return undefined;
  const count = resource.count === 0 ? first.descriptors.length : (resource.count ?? 1);
  const given = Math.min(first.descriptors.length, second?.descriptors.length ?? count);
  if (given < Math.max(count, 1))
    throw new UserError(`${subjectOf(entryPoint, resource)} is an array of ${count}, but ${given} are bound`);
  return first.descriptors.slice(0, count).map((descriptor, index): Descriptor => {
    if (resource.kind === 'sampler') return { sampler: descriptor.sampler };
    return { ...descriptor, sampler: second?.descriptors[index]?.sampler };
  });
}

/** A read past the end gives zeros on some devices, which could pass for the right answer. */
function checkSize(
  entryPoint: EntryPoint,
  resource: Resource,
  descriptors: readonly Descriptor[],
  script: Script,
): void {
  for (const { buffer = -1, offset = 0, dynamicOffset = 0, size } of descriptors) {
    const whole = script.buffers[buffer];
    const bytes = whole && (size ?? whole.size - offset - dynamicOffset);
    if (bytes === undefined || bytes >= (resource.minimumSize ?? 0)) continue;
    throw new UserError(
      `${subjectOf(entryPoint, resource)} needs ${resource.minimumSize} bytes, but ${whole?.label} gives it ${bytes}`,
    );
  }
}

/** Two declarations of one binding, in one stage or in two. */
function merge(a: Binding, b: Binding, entryPoint: EntryPoint): Binding {
  const place = `set ${a.set}, binding ${a.binding}`;
  const stages = [...new Set([...a.stages, ...b.stages])];
  const [longer, shorter] = a.descriptors.length >= b.descriptors.length ? [a, b] : [b, a];
  const agree = shorter.descriptors.every((descriptor, index) =>
    (['buffer', 'image', 'sampler', 'offset', 'size'] as const).every((field) => {
      const other = longer.descriptors[index]?.[field];
      return descriptor[field] === undefined || other === undefined || descriptor[field] === other;
    }),
  );
  if (!agree) throw new UserError(`${place} is bound to two things; outside MSL, all stages share a binding`);
  if (a.kind === b.kind) return { ...longer, stages, access: a.access === b.access ? a.access : 'read-write' };
  const sampling = [a, b].every(({ kind }) => ['sampler', 'sampled-image', 'combined-image-sampler'].includes(kind));
  if (!sampling) throw new UserError(`${place} is declared both as a ${a.kind} and as a ${b.kind}`);
  if (!traitsOf(entryPoint).combinesSamplers)
    throw new Unsupported(`an image and a sampler are declared apart at ${place}, which only SPIR-V allows`);
  const descriptors = longer.descriptors.map((descriptor, index) => ({
    ...shorter.descriptors[index],
    ...descriptor,
    sampler: descriptor.sampler ?? shorter.descriptors[index]?.sampler,
  }));
  return { ...(a.kind === 'sampler' ? b : a), kind: 'combined-image-sampler', stages, descriptors };
}

/** What the stages use, and no more. Throws a UserError for a resource that is unbound or wrongly bound. */
export function bindingsOf(stages: readonly PipelineStage[], { bind }: ScriptProgram, script: Script): Binding[] {
  const bindings = new Map<string, Binding>();
  for (const { entryPoint } of stages) {
    for (const resource of entryPoint.resources) {
      const descriptors = descriptorsFor(entryPoint, resource, bind);
      if (!descriptors) continue;
      if (!script.lenient) checkSize(entryPoint, resource, descriptors, script);
      if (resource.kind.endsWith('texel-buffer') && descriptors.some(({ format = resource.format }) => !format)) {
        throw new UserError(`${subjectOf(entryPoint, resource)} is a texel buffer, so its binding needs a format`);
      }
      const { name: _name, count: _count, minimumSize: _size, conditional: _conditional, ...type } = resource;
      const binding: Binding = { ...type, stages: [entryPoint.stage], descriptors };
      const table = traitsOf(entryPoint).bindsPerStage
        ? `${entryPoint.stage} ${resource.kind} ${resource.inArgumentBuffer}`
        : '';
      const key = `${resource.set} ${resource.binding} ${table}`;
      const earlier = bindings.get(key);
      bindings.set(key, earlier ? merge(earlier, binding, entryPoint) : binding);
    }
  }
  return [...bindings.values()];
}

export function pushConstantsOf(
  stages: readonly PipelineStage[],
  { pushConstants }: ScriptProgram,
  script: Script,
): Uint8Array | undefined {
  const needed = Math.max(...stages.map(({ entryPoint }) => entryPoint.pushConstantSize));
  const given = pushConstants ?? new Uint8Array();
  if (needed === 0) return undefined;
  if (given.length < needed && !script.lenient) {
    throw new UserError(`the shaders use ${needed} bytes of push constants, but ${given.length} are given`);
  }
  return Buffer.concat([given], 4 * Math.ceil(Math.max(needed, given.length) / 4));
}
