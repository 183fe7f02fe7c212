// The checker. A shader answers to the rules of its own language, and its pipeline to those of the target.
import { traitsOf } from '../dialects/dialects.js';
import { type Diagnostic, diagnose, type Fault, faultOf, isError } from '../interface/diagnostic.js';
import { locationCount } from '../interface/leaves.js';
import {
  asSpecialized,
  type EntryPoint,
  type PipelineStage,
  type ShaderModule,
  type TargetName,
} from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import { bindingFaults, ownBindingFaults } from './bindings.js';
import { flawFaults, leafFaults } from './declarations.js';
import { matchingFaults } from './matching.js';
import { boundariesOf, neighbours, partOf, skipsAStage } from './order.js';
import { pairLeaves } from './pairing.js';
import { payloadFaults } from './payload.js';
import type { PipelineState } from './pipeline-state.js';
import { recordFaults, recordLinksOf, unlinkedRecordFaults } from './records.js';
import { atEntryPoint, ownLocation, type Side, sideName, sidesOf } from './side.js';
import { stateFaults } from './state/faults.js';
import type { Target } from './target.js';
import { HOMES, TARGETS } from './targets.js';

/** What is wrong with one side, whatever its neighbour declares, less the limits. */
export function sideFaults(side: Side, target: Target): Fault[] {
  const home = HOMES[side.entryPoint.dialect];
  return [
    ...flawFaults(side),
    ...home.declarationFaults(side),
    ...(home === target ? [] : target.translationFaults(side)),
  ];
}

function limitFaults(side: Side, target: Target): Fault[] {
  const limit = target.locationLimit(side);
  const seen = new Set<unknown>();
  const past = leafFaults(side, side.values, (leaf) => {
    const location = ownLocation(leaf);
    const anchor = leaf.declarations.findLast(({ attributes }) => attributes.location !== undefined);
    if (location === undefined || location + locationCount(leaf.type) <= limit || seen.has(anchor)) return undefined;
    seen.add(anchor);
    return {
      code: 'limit-exceeded',
      message: `\`${leaf.path}\` at location ${location} is past the limit`,
      rule: `${target.title} is taken to have ${limit} locations for this ${sideName(side)} interface`,
    };
  });
  return [...past, ...target.budgetFaults(side)];
}

function stageFaults(entryPoint: EntryPoint, target: Target): Fault[] {
  const { dialect, stage, name } = entryPoint;
  if (!traitsOf(entryPoint).portable && target.dialect !== dialect) {
    const language = dialect.toUpperCase();
    const message = `\`${name}\` is ${language}, and nothing translates ${language} for ${target.title}`;
    return [atEntryPoint(entryPoint, { code: 'no-translation', message })];
  }
  if (!target.stages.includes(stage)) {
    return [atEntryPoint(entryPoint, { code: 'unsupported-stage', message: `${target.title} has no ${stage} stage` })];
  }
  return sidesOf(entryPoint).flatMap((side) => [...sideFaults(side, target), ...limitFaults(side, target)]);
}

function strayFaults({ file, strays = [] }: ShaderModule): Fault[] {
  return strays.map(({ name, span, attributes }) => ({
    code: 'stale-attributes',
    message: `${name ? `the parameter \`${name}\`` : 'the result'} of a function that is no entry point has an IO attribute`,
    labels: [{ file, span, text: 'no entry point uses this attribute' }],
    location: attributes.location,
    rule: 'only entry points and struct members have IO attributes (WGSL, "location")',
    remedy: 'remove the attribute',
    repair: 'automatic',
  }));
}

function leftoverFaults({ dialect, file, leftovers }: ShaderModule): Fault[] {
  const home = HOMES[dialect];
  return leftovers.flatMap((struct): Fault[] => {
    const errors = home.leftoverErrors(struct).map(({ member, reason }): Fault => {
      const declaration = struct.members[member];
      return {
        code: 'stale-attributes',
        message: `\`${struct.name}\` is not IO, but its attributes are illegal: ${reason}`,
        labels: [{ file, span: declaration?.span, text: 'no entry point uses this attribute' }],
        location: declaration?.attributes.location,
        path: `${struct.name}.${declaration?.name}`,
        rule: 'these attributes are checked on every struct, used or not',
      };
    });
    if (errors.length > 0) return errors;
    const first = struct.members.find(({ attributes }) => Object.values(attributes).some((each) => each !== undefined));
    return [
      {
        code: 'stale-attributes',
        severity: 'warning',
        message: `\`${struct.name}\` has IO attributes, but is no entry point's input or output`,
        labels: [{ file, span: first?.span ?? struct.span, text: 'no entry point uses this attribute' }],
        location: first?.attributes.location,
        path: struct.name,
        rule: `${home.title} is not known to refuse this, but flattening leaves such attributes behind to collide`,
      },
    ];
  });
}

export function staleFaults(module: ShaderModule): Fault[] {
  return [...leftoverFaults(module), ...strayFaults(module)];
}

/** A text module is compiled whole, so a fault in an entry point that the pipeline leaves out fails it too. */
export function otherEntryPoints(module: ShaderModule, chosen: readonly EntryPoint[]): EntryPoint[] {
  return traitsOf(module).compiledWhole ? module.entryPoints.filter((each) => !chosen.includes(each)) : [];
}

function moduleFaults(module: ShaderModule, chosen: readonly EntryPoint[]): Fault[] {
  const home = HOMES[module.dialect];
  const others = otherEntryPoints(module, chosen);
  const sides = others.flatMap(sidesOf);
  return [
    ...sides.flatMap((side) => sideFaults(side, home)),
    ...others.flatMap(ownBindingFaults),
    ...staleFaults(module),
  ];
}

function gapFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  return neighbours(entryPoints)
    .filter(([writer, reader]) => skipsAStage(writer, reader))
    .map(([writer, reader]) =>
      atEntryPoint(reader, {
        code: 'missing-stage',
        severity: 'warning',
        message: `the ${partOf(reader)} stage cannot follow the ${partOf(writer)} stage, so its inputs are not matched`,
      }),
    );
}

/** A stage that the target lacks, or cannot be given, has its own diagnostic. */
function layerFaults(entryPoints: readonly EntryPoint[], state: PipelineState, target: Target): Fault[] {
  const taken = entryPoints.filter((each) => traitsOf(each).portable && target.stages.includes(each.stage));
  if (taken.length === entryPoints.length) return target.layerFaults?.(taken, state) ?? [];
  return taken.flatMap((each) => target.layerFaults?.([each], state) ?? []);
}

/** One diagnostic serves all the elements of an array; they come in the order of the pipeline. */
function distinct(find: () => Fault[]): Fault[] {
  let faults: Fault[];
  try {
    faults = find();
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    faults = [faultOf(error)];
  }
  const seen = new Set<string>();
  return faults.filter((fault) => {
    const { file, stage, span, text } = fault.labels[0];
    const subject =
      fault.path === undefined ? fault.message : `${text.split('`')[0]} ${fault.path.replace(/\[\d+\]/g, '')}`;
    const key = [fault.code, isError(fault), file, stage, span?.start, subject].join('\n');
    return !seen.has(key) && seen.add(key);
  });
}

/** `stages` are one pipeline's, in any order. */
export function pipelineFaults(
  stages: readonly PipelineStage[],
  targetName: TargetName,
  state: PipelineState = {},
): Fault[] {
  const target = TARGETS[targetName];
  const chosen = stages.map(({ entryPoint }) => entryPoint);
  const entryPoints = chosen.map(asSpecialized);
  return distinct(() => [
    ...entryPoints.flatMap((entryPoint) => stageFaults(entryPoint, target)),
    ...gapFaults(entryPoints),
    ...boundariesOf(entryPoints)
      .flatMap((boundary) => matchingFaults(boundary, target, pairLeaves(boundary)))
      .filter(({ code }) => !target.repairs?.includes(code)),
    ...payloadFaults(entryPoints),
    ...recordLinksOf(entryPoints).flatMap(recordFaults),
    ...unlinkedRecordFaults(entryPoints),
    ...bindingFaults(entryPoints),
    ...stateFaults(entryPoints, state, target),
    ...layerFaults(entryPoints, state, target),
    ...[...new Set(stages.map(({ module }) => module))].flatMap((module) => moduleFaults(module, chosen)),
  ]);
}

export function checkPipeline(
  stages: readonly PipelineStage[],
  target: TargetName,
  state?: PipelineState,
): Diagnostic[] {
  return pipelineFaults(stages, target, state).map((fault) => diagnose(fault, target));
}

/** What a compiler would say of the module: each entry point alone, with no limits and no matching. */
export function checkModule(module: ShaderModule, targetName: TargetName): Diagnostic[] {
  return distinct(() => [
    ...module.entryPoints.flatMap(sidesOf).flatMap((side) => sideFaults(side, TARGETS[targetName])),
    ...module.entryPoints.flatMap(ownBindingFaults),
    ...staleFaults(module),
  ]).map((fault) => diagnose(fault, targetName));
}
