// The fragment stage's outputs against the attachments and their blending.
import { type Fault, isError } from '../../interface/diagnostic.js';
import { isUnused, type ValueLeaf } from '../../interface/leaves.js';
import { typeName } from '../../interface/types.js';
import { formatOf, scalarClass } from '../../job/formats.js';
import type { BlendComponent } from '../../job/state.js';
import { leafFaults } from '../declarations.js';
import type { ColorTargetState, PipelineState } from '../pipeline-state.js';
import { atEntryPoint, atLeaf, type Finding, type Side } from '../side.js';
import { channelsOf, numericTypeOf } from './numeric.js';
import type { Rule, StateRules } from './rules.js';

type Targets = NonNullable<PipelineState['targets']>;

const ALPHA = 8;
const ALL = 15;

/** The factors that have an effect: `min` and `max` take none. */
function factorsOf(...components: readonly (BlendComponent | undefined)[]): string {
  return components
    .flatMap((each) => (each && each.operation !== 'min' && each.operation !== 'max' ? [each] : []))
    .map(({ srcFactor, dstFactor }) => `${srcFactor} ${dstFactor}`)
    .join(' ');
}

const readsSourceAlpha = ({ blend }: ColorTargetState): boolean => /src1?-alpha/.test(factorsOf(blend?.color));

const readsSecondSource = ({ blend }: ColorTargetState): boolean => /src1/.test(factorsOf(blend?.color, blend?.alpha));

/** `index` is the dual-source index. MSL's sole colour may go without a number. */
function outputsAt({ values }: Side, location: number, index = 0): ValueLeaf[] {
  return values.filter(
    ({ attributes }) =>
      (attributes.location ?? (values.length === 1 ? 0 : undefined)) === location && (attributes.index ?? 0) === index,
  );
}

/** The components that these outputs cover, as a write mask. */
function maskOf(outputs: readonly ValueLeaf[]): number {
  return outputs.reduce(
    (mask, { type, attributes }) => mask | ((2 ** type.width - 1) << (attributes.component ?? 0)),
    0,
  );
}

function targetFaults(side: Side, target: ColorTargetState, location: number, rules: StateRules): Fault[] {
  const { format, writeMask } = target;
  const outputs = outputsAt(side, location);
  const [first] = outputs;
  const place = `the ${format ? `${format} ` : ''}target at location ${location}`;
  if (!first) {
    // An output that is unnumbered, or numbered by a function constant, may be this one.
    if (!writeMask || side.values.some(({ attributes }) => attributes.location === undefined)) return [];
    const message = `${place} has no output, and its write mask is not 0`;
    return [atEntryPoint(side.entryPoint, { code: 'unwritten-target', message, location, ...rules.missingColor })];
  }
  if (first.attributes.conditional) return [];
  const channels = channelsOf(format);
  const held = 2 ** channels.length - 1;
  const subject = `fragment output \`${first.path}\` is ${typeName(first.type)}`;
  // An API refuses a pipeline whatever its write mask is, but a value is undefined only if it is written.
  const applies = (rule: Rule | undefined, mask: number): rule is Rule =>
    rule !== undefined && (rule.severity === 'error' ? mask : mask & (writeMask ?? 0)) !== 0;
  const { colorType, missingAlpha, shortColor } = rules;
  const findings: Finding[] = [];
  if (channels[0] && scalarClass(channels[0]) !== numericTypeOf(first.type.scalar) && applies(colorType, held)) {
    findings.push({ code: 'format-mismatch', message: `${subject}, but goes to ${place}`, ...colorType });
  }
  if (readsSourceAlpha(target) && !(maskOf(outputs) & ALPHA) && applies(missingAlpha, ALL)) {
    const message = `${subject}, but the blend of ${place} reads its alpha`;
    findings.push({ code: 'missing-blend-source', message, ...missingAlpha });
  }
  if (applies(shortColor, held & ~maskOf(outputs))) {
    const message = `${subject}, but ${place} has ${channels.length} channels`;
    const remedy = 'widen the output, or take the other channels out of the write mask';
    findings.push({ code: 'narrower-output', message, ...shortColor, ...(!isError(shortColor) && { remedy }) });
  }
  return findings.map((finding) => atLeaf(side, first, finding));
}

function dualSourceFaults(side: Side, targets: Targets, rules: StateRules): Fault[] {
  const location = targets.findIndex((target) => target && readsSecondSource(target));
  if (location < 0) return [];
  const { entryPoint, values } = side;
  const subject = `the blend of the target at location ${location} reads a second source`;
  const isUndecided = values.some(({ attributes }) => attributes.conditional);
  if (outputsAt(side, location, 1).length === 0 && !isUndecided) {
    const message = `${subject}, which \`${entryPoint.name}\` does not write`;
    return [
      atEntryPoint(entryPoint, { code: 'missing-blend-source', message, location, ...rules.missingSecondSource }),
    ];
  }
  const remedy = 'draw to one target, or blend without a second source';
  if (targets.length > 1 && rules.dualSourceTargets) {
    const message = `${subject}, and there are ${targets.length} targets`;
    return [atEntryPoint(entryPoint, { code: 'dual-source', message, remedy, ...rules.dualSourceTargets })];
  }
  return leafFaults(side, values, (leaf) => {
    const { location: own, conditional } = leaf.attributes;
    if (!own || conditional || isUnused(leaf)) return undefined;
    const message = `${subject}, and \`${leaf.path}\` is at location ${own}`;
    return { code: 'dual-source', message, remedy, ...rules.dualSourceOutputs };
  });
}

export function colorFaults(outputs: Side, targets: Targets, rules: StateRules): Fault[] {
  return [
    ...targets.flatMap((target, location) => (target ? targetFaults(outputs, target, location, rules) : [])),
    ...dualSourceFaults(outputs, targets, rules),
  ];
}

const ASPECTS = new Map<string | undefined, 'depth' | 'stencil'>([
  ['FragDepth', 'depth'],
  ['frag_depth', 'depth'],
  ['depth', 'depth'],
  ['FragStencilRefEXT', 'stencil'],
  ['stencil', 'stencil'],
]);

/** `format` is the depth and stencil attachment's, or null if there is none. */
export function depthStencilFaults(outputs: Side, format: string | null, { missingDepthStencil }: StateRules): Fault[] {
  return leafFaults(outputs, outputs.leaves, (leaf) => {
    const aspect = ASPECTS.get(leaf.attributes.builtIn);
    if (!aspect || !missingDepthStencil || leaf.attributes.conditional || isUnused(leaf)) return undefined;
    if (format !== null && aspect in formatOf(format).aspects) return undefined;
    const message = `\`${leaf.path}\` is a ${aspect} output, but there is no ${aspect} attachment`;
    return { code: 'missing-attachment', message, ...missingDepthStencil };
  });
}

/** How many components the output at each location must have, on an API that refuses a short one. An alpha that is blended with is not ours to make up. */
export function colorWidthsOf(targets: Targets): Map<number, number> {
  return new Map(
    targets.map((target, location) => [
      location,
      target && !readsSourceAlpha(target) ? channelsOf(target.format).length : 0,
    ]),
  );
}
