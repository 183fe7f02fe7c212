// SPIRV-Cross differs from version to version and can fail in silence, so what it wrote is read back.

import { Unsupported } from '../../base/errors.js';
import { isError } from '../../interface/diagnostic.js';
import { isUnused, isValue, type Leaf, leavesOf } from '../../interface/leaves.js';
import type { EntryPoint, Resource, ShaderModule } from '../../interface/module.js';
import { isTessellationBuffer, TESSELLATION_BUFFERS } from '../../interface/tessellation.js';
import { isInteger } from '../../interface/types.js';
import { checkModule } from '../../targets/check.js';
import type { MappedBinding } from '../layout.js';
import { tablesOf } from './tables.js';

/** The indices from here on are SPIRV-Cross's, in a stage around tessellation. */
const OWN_BUFFERS = Math.min(...Object.values(TESSELLATION_BUFFERS));

function isBound({ kind, binding, count = 1 }: Resource, bindings: readonly MappedBinding[]): boolean {
  return bindings.some(
    (bound) =>
      tablesOf(bound.kind).some((table) => tablesOf(kind).includes(table)) &&
      bound.binding <= binding &&
      binding + count <= bound.binding + (bound.count ?? 1),
  );
}

const placeOf = ({ attributes: { location, component } }: Leaf): string => `${location}.${component ?? 0}`;

function interpolationOf({ type, attributes: { interpolation, sampling, interpolant } }: Leaf): string | undefined {
  if (interpolation === 'flat' || (type.kind === 'vector' && isInteger(type.scalar))) return 'flat';
  // An interpolant is sampled where the body says.
  return interpolant ? undefined : `${interpolation ?? 'perspective'} ${sampling ?? 'center'}`;
}

function lostInterpolation(source: EntryPoint, made: EntryPoint): Leaf | undefined {
  const inputs = new Map(
    leavesOf(made, 'inputs')
      .filter(isValue)
      .map((leaf) => [placeOf(leaf), interpolationOf(leaf)]),
  );
  return leavesOf(source, 'inputs').find((leaf) => {
    const now = isValue(leaf) && !isUnused(leaf) ? inputs.get(placeOf(leaf)) : undefined;
    return now !== undefined && now !== interpolationOf(leaf);
  });
}

export function verifyTranslation(
  source: EntryPoint,
  module: ShaderModule,
  made: EntryPoint,
  bindings: readonly MappedBinding[],
): void {
  const fail = (what: string): never => {
    throw new Unsupported(`${source.file}: SPIRV-Cross wrote MSL that ${what}`);
  };
  const missing = /\b\w+(?=_unsupported_by_metal)/.exec(String(module.code))?.[0];
  if (missing) fail(`needs a \`${missing}\`, which Metal lacks`);
  const illegal = checkModule(module, 'metal').find(isError);
  if (illegal) fail(`Metal would refuse: ${illegal.message}`);
  const supplied = made.resources.filter(({ name }) => isTessellationBuffer(name));
  const isHigh = ({ kind, binding, count = 1, origin }: MappedBinding): boolean =>
    tablesOf(kind).includes('buffer') && origin.kind !== 'buffer-sizes' && binding + count > OWN_BUFFERS;
  if (supplied.length > 0 && bindings.some(isHigh)) fail(`leaves the shader ${OWN_BUFFERS} buffers, and it needs more`);
  const unbound = made.resources.find((resource) => !supplied.includes(resource) && !isBound(resource, bindings));
  if (unbound) fail(`needs \`${unbound.name}\`, which the shader does not have`);
  const isPlaced = leavesOf(source, 'outputs').some(
    (leaf) => leaf.attributes.builtIn === 'Position' && !isUnused(leaf),
  );
  if (isPlaced && made.stage !== 'compute' && made.outputs.length === 0) fail('has no position, and so draws nothing');
  const lost = source.stage === 'fragment' ? lostInterpolation(source, made) : undefined;
  if (lost) fail(`interpolates \`${lost.path}\` in another way`);
}
