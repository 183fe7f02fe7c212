// The descriptors and push constants that an entry point uses.
import type {
  BlockMember,
  EntryPoint,
  Resource,
  ResourceType,
  ResourceVariable,
  ViewDimension,
} from '../../interface/module.js';
import type { Constants } from './constants.js';
import { Capability, Decoration, Dim, ImageFormat, StorageClass } from './grammar.generated.js';
import { type Id, nameIn } from './instruction.js';
import { byteSize } from './layout.js';
import { readMembers } from './members.js';
import type { SpirvModule } from './module.js';
import type { Places } from './places.js';
import type { ImageType } from './types.js';
import type { Usage } from './variables.js';

const WITHOUT_SAMPLER = 2;
const DEPTH_IMAGE = 1;

const DIMENSIONS: Readonly<Record<number, readonly [single: ViewDimension, arrayed: ViewDimension]>> = {
  [Dim['1D']]: ['1d', '1d-array'],
  [Dim['2D']]: ['2d', '2d-array'],
  [Dim['3D']]: ['3d', '3d'],
  [Dim.Cube]: ['cube', 'cube-array'],
};

const CHANNEL_TYPES: Readonly<Record<string, string>> = { '': 'unorm', f: 'float', i: 'sint', ui: 'uint' };

/** `Rgba16f` is `rgba16float`, and `Rg8Snorm` is `rg8snorm`. */
function formatName(format: number): string | undefined {
  if (format === ImageFormat.Unknown) return undefined;
  if (format === ImageFormat.R11fG11fB10f) return 'rg11b10ufloat';
  const name = nameIn(ImageFormat, format).toLowerCase();
  return name.replace(/(?<=\d)[a-z]*$/, (suffix) => CHANNEL_TYPES[suffix] ?? suffix);
}

/** As the variable is decorated, or else every member of its block. */
function accessOf(module: SpirvModule, variable: Id, typeId: Id): ResourceType['access'] {
  const type = module.type(typeId);
  const has = (decoration: number): boolean =>
    module.decorations.has(variable, decoration) ||
    (type.kind === 'struct' && type.members.every((_, index) => module.decorations.has(typeId, decoration, index)));
  return has(Decoration.NonWritable) ? 'read' : has(Decoration.NonReadable) ? 'write' : 'read-write';
}

/** A string says what it is, where no job can bind it. */
function imageResource(module: SpirvModule, image: ImageType, access: ResourceType['access']): ResourceType | string {
  const texel = module.type(image.sampledType);
  const floatType = image.depth === DEPTH_IMAGE ? 'depth' : 'float';
  const sampleType = texel.kind !== 'int' ? floatType : texel.signed ? 'sint' : 'uint';
  const isStorage = image.sampled === WITHOUT_SAMPLER;
  const common = isStorage
    ? ({ access, sampleType, format: formatName(image.format) } as const)
    : ({ access: 'read', sampleType } as const);
  if (image.dim === Dim.Buffer) return { kind: isStorage ? 'storage-texel-buffer' : 'uniform-texel-buffer', ...common };
  const dimension = DIMENSIONS[image.dim]?.[image.arrayed ? 1 : 0];
  if (!dimension) return image.dim === Dim.SubpassData ? 'input attachment' : `${nameIn(Dim, image.dim)} image`;
  const kind = isStorage ? 'storage-image' : 'sampled-image';
  return { kind, ...common, dimension, multisampled: image.multisampled };
}

function resourceType(module: SpirvModule, variable: Id, typeId: Id): ResourceType | string {
  const type = module.type(typeId);
  const access = accessOf(module, variable, typeId);
  if (type.kind === 'struct') {
    const isStorage =
      module.pointerOf(variable).storage === StorageClass.StorageBuffer ||
      module.decorations.has(typeId, Decoration.BufferBlock);
    return isStorage ? { kind: 'storage-buffer', access } : { kind: 'uniform-buffer', access: 'read' };
  }
  if (type.kind === 'sampler') return { kind: 'sampler', access: 'read' };
  const image = type.kind === 'sampled-image' ? module.type(type.image) : type;
  if (image.kind !== 'image') return type.kind === 'other' ? 'acceleration structure or tensor' : 'loose uniform';
  const resource = imageResource(module, image, access);
  const isCombined = type.kind === 'sampled-image' && typeof resource !== 'string' && resource.kind === 'sampled-image';
  return isCombined ? { ...resource, kind: 'combined-image-sampler' } : resource;
}

/** What a variable holds inside any arrays, and how many. An array with no length counts 0. */
function elementsOf(module: SpirvModule, variable: Id, constants: Constants): { typeId: Id; count?: number } {
  let typeId = module.pointerOf(variable).pointee;
  let count: number | undefined;
  for (let type = module.type(typeId); type.kind === 'array' || type.kind === 'runtime-array'; ) {
    count = (count ?? 1) * (type.kind === 'array' ? constants.arrayLength(type.length) : 0);
    typeId = type.element;
    type = module.type(typeId);
  }
  return { typeId, count };
}

const BOUND_KINDS: Readonly<Record<string, ResourceVariable['kind']>> = {
  'input attachment': 'input-attachment',
  'acceleration structure or tensor': 'acceleration-structure',
};

/** One variable. `unbindable` says what it is, where no job can bind it. */
interface Found {
  readonly declared?: ResourceVariable;
  readonly resource?: Resource;
  readonly unbindable?: string;
}

function readVariable(module: SpirvModule, variable: Id, constants: Constants): Found {
  const { typeId, count } = elementsOf(module, variable, constants);
  const name = module.names.get(variable) || module.names.get(typeId);
  const size = module.type(typeId).kind === 'struct' && { minimumSize: byteSize(module, typeId, constants) };
  if (module.pointerOf(variable).storage === StorageClass.PushConstant)
    return { declared: { kind: 'push-constants', name, ...size } };
  const label = `\`${name || `%${variable}`}\``;
  const type = resourceType(module, variable, typeId);
  const binding = module.decorations.value(variable, Decoration.Binding);
  const set = module.decorations.value(variable, Decoration.DescriptorSet) ?? 0;
  const place = { name, set, ...(count !== undefined && { count }) };
  if (typeof type === 'string') {
    const kind = binding === undefined ? undefined : BOUND_KINDS[type];
    return { declared: kind && { kind, ...place, binding }, unbindable: `the ${type} ${label}` };
  }
  if (binding === undefined) return { unbindable: `${label}, which has no Binding decoration` };
  const resource = { ...type, ...place, binding, ...size };
  return { declared: resource, resource };
}

const BOUND_CLASSES: readonly number[] = [
  StorageClass.UniformConstant,
  StorageClass.Uniform,
  StorageClass.StorageBuffer,
  StorageClass.PushConstant,
];

function readVariables(module: SpirvModule, used: ReadonlySet<Id>, constants: Constants): [Id, Found][] {
  return [...used]
    .filter((variable) => BOUND_CLASSES.includes(module.pointerOf(variable).storage))
    .map((variable) => [variable, readVariable(module, variable, constants)]);
}

type Placed = Pick<ResourceVariable, 'set' | 'binding'>;

const byBinding = (a: Placed, b: Placed): number =>
  (a.set ?? -1) - (b.set ?? -1) || (a.binding ?? 0) - (b.binding ?? 0);

function summarize(found: readonly Found[]): Pick<EntryPoint, 'resources' | 'unbindable' | 'pushConstantSize'> {
  const unbindable = found.flatMap((each) => each.unbindable ?? []);
  const pushed = found.map(({ declared }) => (declared?.kind === 'push-constants' && declared.minimumSize) || 0);
  return {
    resources: found.flatMap(({ resource }) => resource ?? []).sort(byBinding),
    pushConstantSize: pushed.reduce((most, size) => Math.max(most, size), 0),
    ...(unbindable.length > 0 && { unbindable }),
  };
}

/** `used` are the global variables that the entry point statically uses. */
export function readResources(
  module: SpirvModule,
  used: ReadonlySet<Id>,
  constants: Constants,
): ReturnType<typeof summarize> {
  return summarize(readVariables(module, used, constants).map(([, found]) => found));
}

/** The same, with the declarations. */
export function readEntryResources(
  module: SpirvModule,
  { entry, functions, variables }: Usage,
  constants: Constants,
  places: Places,
): ReturnType<typeof summarize> & Pick<EntryPoint, 'resourceVariables'> {
  const found = readVariables(module, variables, constants);
  // A heap is an untyped variable, and has no binding.
  const heap = module.capabilities.has(Capability.DescriptorHeapEXT) ? [{ unbindable: 'a descriptor heap' }] : [];
  const resourceVariables = found.flatMap(([variable, { declared }]): ResourceVariable[] => {
    if (!declared) return [];
    const type = module.innermostElement(module.pointerOf(variable).pointee);
    const placed = { ...declared, id: variable, span: places.variable(entry, variable, type) };
    if (declared.minimumSize === undefined) return [placed];
    let members: BlockMember[] | undefined;
    return [
      {
        ...placed,
        typeName: module.names.get(type),
        members: () => (members ??= readMembers(module, variable, functions, constants)),
      },
    ];
  });
  return {
    ...summarize([...found.map(([, each]) => each), ...heap]),
    resourceVariables: resourceVariables.sort(byBinding),
  };
}
