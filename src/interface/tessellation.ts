// The buffers through which MSL's tessellation stages hand on their data.
import type { Resource } from './resource.js';

/** SPIRV-Cross's default indices. MoltenVK chooses others, pipeline by pipeline. */
export const TESSELLATION_BUFFERS = {
  output: 28,
  patchOutput: 27,
  factors: 26,
  input: 22,
  patchInput: 20,
  parameters: 29,
} as const;

export type BufferRole = keyof typeof TESSELLATION_BUFFERS;

/** What SPIRV-Cross calls them, even where the SPIR-V has no names. */
const ROLES_BY_NAME = new Map<string, BufferRole>([
  ['spvOut', 'output'],
  ['spvPatchOut', 'patchOutput'],
  ['spvTessLevel', 'factors'],
  ['spvIn', 'input'],
  ['spvPatchIn', 'patchInput'],
  ['spvIndirectParams', 'parameters'],
]);

/** What it calls the indices that a vertex kernel reads. They mark no stage, and pass nothing on. */
export const INDICES_NAME = 'spvIndices';

export function isTessellationBuffer(name: string): boolean {
  return ROLES_BY_NAME.has(name) || name === INDICES_NAME;
}

const KNOWN_BY_INDEX = ['output', 'patchOutput', 'factors', 'input', 'patchInput'] as const;

/** Each buffer of records that is written, with the next stage's that reads it. */
export const RECORD_ROUTES = [
  ['output', 'input'],
  ['patchOutput', 'patchInput'],
] as const;

/** In a record's plan, the offset of a filler that plain padding replaces. */
export const DROPPED = -1;

export interface TessellationBuffers {
  readonly indices: Readonly<Partial<Record<BufferRole, number>>>;
  /** At least one has SPIRV-Cross's name. An index alone may be a coincidence. */
  readonly named: boolean;
  /** One has that name at another index than its default, so the default indices mean nothing. */
  readonly moved: boolean;
}

const known = new WeakMap<readonly Resource[], TessellationBuffers>();

function find(resources: readonly Resource[]): TessellationBuffers {
  const buffers = resources.filter(
    ({ kind, inArgumentBuffer }) => kind.endsWith('-buffer') && !kind.includes('texel') && !inArgumentBuffer,
  );
  const named = buffers.flatMap(({ name, binding }) => {
    const role = ROLES_BY_NAME.get(name);
    return role ? [[role, binding] as const] : [];
  });
  const moved = named.some(([role, index]) => index !== TESSELLATION_BUFFERS[role]);
  const taken = new Set(buffers.flatMap(({ name, binding }) => (moved || /^spv[A-Z]/.test(name) ? [] : binding)));
  const numbered = KNOWN_BY_INDEX.map((role) => [role, TESSELLATION_BUFFERS[role]] as const);
  const indices = Object.fromEntries([...numbered.filter(([, index]) => taken.has(index)), ...named]);
  return { indices, named: named.length > 0, moved };
}

/** An MSL function's: by name at any index, or else by index under any name. */
export function tessellationBuffersOf(resources: readonly Resource[]): TessellationBuffers {
  const found = known.get(resources) ?? find(resources);
  known.set(resources, found);
  return found;
}

/** Whether the buffer at this index passes records between two stages. */
export function holdsRecords(resources: readonly Resource[], index: number): boolean {
  const { indices } = tessellationBuffersOf(resources);
  return RECORD_ROUTES.flat().some((role) => indices[role] === index);
}
