// Whether the resources of a pipeline's stages can all be bound at once.
import { groupBy } from '../base/collections.js';
import { traitsOf } from '../dialects/dialects.js';
import { type Fault, type Label, labelAt } from '../interface/diagnostic.js';
import type { Dialect, EntryPoint } from '../interface/module.js';
import type { BlockMember, ResourceVariable } from '../interface/resource.js';
import { typeName } from '../interface/types.js';
import { disagreementOf, matrixLayoutsDiffer } from './block-layouts.js';
import { inPipelineOrder, partOf } from './order.js';

/** One stage's declaration of a resource. */
interface Use {
  readonly entryPoint: EntryPoint;
  readonly variable: ResourceVariable;
}

type Conflict = Pick<Fault, 'severity' | 'rule'>;

/** Why two declarations cannot share a binding, if they cannot. */
type SharingRule = (a: Use, b: Use) => Conflict | undefined;

/** `uniform buffer`, `2d uint sampled image`. */
export function kindName({
  kind,
  dimension,
  sampleType,
  multisampled,
  format,
  comparison,
  access,
}: ResourceVariable): string {
  const words = [
    kind.startsWith('storage') && access !== 'read-write' && access && `${access}-only`,
    comparison && 'comparison',
    multisampled && 'multisampled',
    dimension,
    format ?? (sampleType !== 'float' && sampleType),
    kind.replaceAll('-', ' '),
  ];
  return words.filter(Boolean).join(' ');
}

const nameOf = ({ variable }: Use): string => (variable.name ? `\`${variable.name}\`` : 'one with no name');

function labelOf({ entryPoint, variable }: Use): Label {
  return labelAt(entryPoint, variable, `${entryPoint.stage} ${kindName(variable)} \`${variable.name}\``);
}

const SAMPLING: readonly string[] = ['sampler', 'sampled-image', 'combined-image-sampler'];

function imageKey({ dimension, multisampled, sampleType }: ResourceVariable): string {
  return `${dimension} ${multisampled} ${sampleType === 'depth' ? 'float' : sampleType}`;
}

const vulkanSharing: SharingRule = ({ variable: a, entryPoint }, { variable: b, entryPoint: other }) => {
  if (a.kind !== b.kind && !(SAMPLING.includes(a.kind) && SAMPLING.includes(b.kind))) {
    // A bindless heap of mutable descriptors is declared once for each type that it holds.
    if (a.count === 0 && b.count === 0) return undefined;
    return { rule: 'a binding has one descriptor type (VUID-VkGraphicsPipelineCreateInfo-layout-07990)' };
  }
  // One stage may choose between its declarations as it runs, and an array's elements may differ.
  if (entryPoint === other || a.count !== undefined || b.count !== undefined) return undefined;
  if (!a.sampleType || !b.sampleType) return undefined;
  if (imageKey(a) === imageKey(b) && (!a.format || !b.format || a.format === b.format)) return undefined;
  return {
    severity: 'warning',
    rule: 'the view that is bound must suit each declaration that is accessed (VUID-vkCmdDraw-viewType-07752, -format-07753)',
  };
};

const webgpuSharing: SharingRule = (a, b) => {
  if (a.entryPoint === b.entryPoint)
    return { rule: 'no two resources of one entry point have the same group and binding (WGSL, "Resource Interface")' };
  if (kindName(a.variable) === kindName(b.variable)) return undefined;
  return { rule: 'a binding has one layout entry, which must suit both stages (WebGPU, "validating shader binding")' };
};

/** A shader answers to its own language here, since translation may number it afresh. MSL shares nothing. */
const SHARING: Readonly<Partial<Record<Dialect, SharingRule>>> = { spirv: vulkanSharing, wgsl: webgpuSharing };

function conflictOf(a: Use, b: Use): Conflict | undefined {
  const { dialect } = a.entryPoint;
  return (dialect === b.entryPoint.dialect ? SHARING[dialect] : vulkanSharing)?.(a, b);
}

function placeOf({ variable: { kind, set, binding } }: Use): string {
  return kind === 'push-constants' ? 'the push constants' : `set ${set}, binding ${binding}`;
}

function inStage(use: Use): string {
  return `${nameOf(use)} in the ${use.entryPoint.stage} stage`;
}

/** The source may be meant for a tool that numbers all stages together. */
const AUTOMATIC = {
  severity: 'warning',
  cause: 'the source gives no binding, and each stage was numbered on its own',
  remedy: 'give each resource a binding',
} as const;

function areAutomatic({ entryPoint: a, variable }: Use, { entryPoint: b }: Use): boolean {
  return (
    a !== b && variable.kind !== 'push-constants' && (a.automaticBindings === true || b.automaticBindings === true)
  );
}

function conflictFault(first: Use, second: Use, conflict: Conflict): Fault {
  const [a, b] = [first, second].map((use) => `${inStage(use)} (${kindName(use.variable)})`);
  const message = `${placeOf(first)} is both ${a} and ${b}`;
  const fault: Fault = { code: 'binding-conflict', message, labels: [labelOf(second), labelOf(first)], ...conflict };
  return areAutomatic(first, second) ? { ...fault, ...AUTOMATIC } : fault;
}

function layoutFault(first: Use, second: Use): Fault[] {
  const found = disagreementOf(first.variable.members?.() ?? [], second.variable.members?.() ?? []);
  if (!found) return [];
  const member = ({ path, type, offset, matrix }: BlockMember, { entryPoint }: Use): string => {
    const order = matrix?.rowMajor ? 'RowMajor' : 'ColMajor';
    const layout = matrixLayoutsDiffer(...found) ? ` (${order}, stride ${matrix?.stride})` : '';
    return `the ${entryPoint.stage} stage has ${path ? `\`${path}\`: ` : ''}${typeName(type)}${layout} at byte ${offset}`;
  };
  const pushed = first.variable.kind === 'push-constants';
  return [
    {
      code: 'layout-mismatch',
      severity: 'warning',
      message: `two stages lay out ${placeOf(first)} differently: ${member(found[0], first)}, and ${member(found[1], second)}`,
      labels: [labelOf(second), labelOf(first)],
      rule: 'legal, but both stages read the same bytes',
      ...(areAutomatic(first, second) && AUTOMATIC),
      ...(pushed && { remedy: 'declare one block in both stages, or give each stage offsets of its own' }),
    },
  ];
}

/** `uses` share a binding. Those of one stage that are alike count once, so the pairs stay few. */
function sharingFaults(uses: readonly Use[]): Fault[] {
  const byStage = [...groupBy(uses, ({ entryPoint }) => entryPoint).values()];
  const distinct = byStage.flatMap((own) =>
    [...groupBy(own, ({ variable }) => kindName(variable)).values()].flatMap((alike) => alike.slice(0, 2)),
  );
  for (const [index, second] of distinct.entries()) {
    for (const first of distinct.slice(0, index)) {
      const conflict = first.variable.kind !== 'push-constants' && conflictOf(first, second);
      if (conflict) return [conflictFault(first, second, conflict)];
    }
  }
  // A stage that declares a buffer twice means to see it in several ways, and an array's buffers may differ.
  const single = byStage.flatMap((own) => (own.length === 1 && own[0]?.variable.count === undefined ? own : []));
  return single
    .flatMap((second, index) => single.slice(0, index).flatMap((first) => layoutFault(first, second)))
    .slice(0, 1);
}

const usesOf = (entryPoint: EntryPoint): Use[] =>
  entryPoint.resourceVariables.map((variable) => ({ entryPoint, variable }));

function sharedFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  const groups = groupBy(entryPoints.flatMap(usesOf), placeOf);
  return [...groups.values()].flatMap((uses) => (uses.length > 1 ? sharingFaults(uses) : []));
}

/** The attribute with which MSL numbers a resource. */
export function tableOf({ kind }: ResourceVariable): keyof typeof TABLE_SIZES {
  if (kind === 'sampler') return 'sampler';
  if (kind === 'threadgroup-memory') return 'threadgroup';
  return kind.endsWith('image') || kind.includes('texel') ? 'texture' : 'buffer';
}

/** The largest on any GPU. */
const TABLE_SIZES = { buffer: 31, texture: 128, sampler: 16, threadgroup: 31 };

const startOf = ({ variable }: Use): number => variable.binding ?? 0;
const endOf = (use: Use): number => startOf(use) + (use.variable.count ?? 1);

/** In the order of their indices, each with an earlier one that takes its first index too, if there is one. */
function withOverlaps(uses: readonly Use[]): [use: Use, earlier: Use | undefined][] {
  let widest: Use | undefined;
  return uses
    .toSorted((a, b) => startOf(a) - startOf(b))
    .map((use) => {
      const earlier = widest && startOf(use) < endOf(widest) ? widest : undefined;
      if (!widest || endOf(use) > endOf(widest)) widest = use;
      return [use, earlier];
    });
}

function overlapFault(use: Use, earlier: Use, place: string, rule: string): Fault {
  const message = `${nameOf(earlier)} and ${nameOf(use)} both take ${place}`;
  return { code: 'binding-conflict', message, rule, labels: [labelOf(use), labelOf(earlier)] };
}

function tableFaults(entryPoint: EntryPoint): Fault[] {
  // A function constant may keep two arguments from existing at once.
  const certain = usesOf(entryPoint).filter(({ variable }) => !variable.conditional);
  return [...groupBy(certain, ({ variable }) => tableOf(variable))].flatMap(([table, uses]) =>
    withOverlaps(uses).flatMap(([use, earlier]): Fault[] => {
      if (earlier) {
        const rule = 'each argument of a function has indices of its own in its table (MSL 5.2.1)';
        return [overlapFault(use, earlier, `${table} index ${startOf(use)} of \`${entryPoint.name}\``, rule)];
      }
      if (endOf(use) <= TABLE_SIZES[table]) return [];
      const message = `${nameOf(use)} takes ${table} index ${endOf(use) - 1}, which is past the limit`;
      const rule = `a function has at most ${TABLE_SIZES[table]} ${table} indices (Metal Feature Set Tables)`;
      return [{ code: 'limit-exceeded', message, rule, remedy: 'use a lower index', labels: [labelOf(use)] }];
    }),
  );
}

/** Plain data is left out, since it is unsure how many ids a struct of it takes. */
function argumentBufferFaults(entryPoint: EntryPoint): Fault[] {
  const rule = 'each resource in an argument buffer has ids of its own (MSL 2.13)';
  return entryPoint.resourceVariables.flatMap(({ name, argumentMembers = [] }) => {
    const resources = argumentMembers.filter(({ inlineSize }) => inlineSize === undefined);
    return withOverlaps(resources.map((variable) => ({ entryPoint, variable }))).flatMap(([use, earlier]) =>
      earlier ? [overlapFault(use, earlier, `id ${startOf(use)} of the argument buffer \`${name}\``, rule)] : [],
    );
  });
}

/** What a compiler would say of one entry point's resources. */
export function ownBindingFaults(entryPoint: EntryPoint): Fault[] {
  return traitsOf(entryPoint).bindsPerStage
    ? [...tableFaults(entryPoint), ...argumentBufferFaults(entryPoint)]
    : sharedFaults([entryPoint]);
}

/** `entryPoints` are one pipeline's. A compute stage among them is a pipeline of its own. */
export function bindingFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  const ordered = inPipelineOrder(entryPoints.map((entryPoint) => ({ entryPoint }))).map(
    ({ entryPoint }) => entryPoint,
  );
  const groups = groupBy(ordered, (each) =>
    traitsOf(each).bindsPerStage || partOf(each) === 'compute' ? each : 'graphics',
  );
  return [...groups].flatMap(([key, group]) => (key === 'graphics' ? sharedFaults(group) : ownBindingFaults(key)));
}
