// Whether what one stage writes is what the next one reads.

import { traitsOf } from '../dialects/dialects.js';
import { type DiagnosticCode, type Fault, isError } from '../interface/diagnostic.js';
import { blockOf, isUnused, type Leaf, type Step, type ValueLeaf } from '../interface/leaves.js';
import { type Attributes, isInteger, SCALAR_BITS, typeName, type VectorType } from '../interface/types.js';
import { causeOf } from './causes.js';
import { leafFaults, mustBeFlat } from './declarations.js';
import { linksByName, namesakes, type Pairs } from './pairing.js';
import {
  type Boundary,
  describe,
  type Finding,
  isFragmentInput,
  ownAttributes,
  ownLocation,
  type Side,
  sideName,
} from './side.js';
import type { Target } from './target.js';
import { HOMES } from './targets.js';
import { builtInMatchingFaults } from './vulkan-built-ins.js';

/** What is wrong with reading `written` as `read`, on any API. */
export function typeFault(written: VectorType, read: VectorType): 'type-mismatch' | 'wider-input' | undefined {
  if (written.scalar !== read.scalar) return 'type-mismatch';
  return read.width > written.width ? 'wider-input' : undefined;
}

export function isTooNarrow(target: Target, written: VectorType, read: VectorType): boolean {
  // maintenance4 lets a vector shrink to a vector, never to a scalar.
  return read.width < written.width && (!target.allowsNarrowerInput || read.width === 1);
}

/** With the defaults filled in. */
export function interpolationOf({ interpolation = 'perspective', sampling }: Attributes): string {
  if (interpolation !== 'flat') return `${interpolation}, ${sampling ?? 'center'}`;
  return `flat, ${sampling === 'either' ? 'either' : 'first'}`;
}

function stepKey({ from, index }: Step): string {
  const count = from.kind === 'struct' ? from.members.length : from.kind === 'array' ? from.length : from.columns;
  // maintenance4 lets a vector shrink, and not a matrix.
  return `${from.kind} ${index}/${count}${from.kind === 'matrix' ? `x${from.rows}` : ''}`;
}

/** Vulkan matches composites member by member, not location by location. */
function shapeFinding(output: ValueLeaf, input: ValueLeaf): Pick<Finding, 'code' | 'severity'> | undefined {
  if (!blockOf(output) !== !blockOf(input)) return { code: 'shape-mismatch', severity: 'warning' };
  const [written, read] = [output, input].map(({ steps }) => steps.map(stepKey).join());
  return written === read ? undefined : { code: 'shape-mismatch' };
}

function typeFinding({ reader }: Boundary, target: Target, output: ValueLeaf, input: ValueLeaf): Finding | undefined {
  const subject = `${sideName(reader)} \`${input.path}\``;
  const message = `${subject} is ${typeName(input.type)}, but ${typeName(output.type)} is written`;
  const rule = target.rules.types;
  const start = ({ attributes }: Leaf): number => attributes.component ?? 0;
  const straddles = ownLocation(input) === (ownLocation(output) ?? -2) + 1 && SCALAR_BITS[output.type.scalar] === 64;
  if (traitsOf(reader.entryPoint).io === 'variables' && (start(output) !== start(input) || straddles)) {
    return { code: 'type-mismatch', message: `${subject} starts in the middle of \`${output.path}\``, rule };
  }
  const code = typeFault(output.type, input.type);
  if (code) {
    const [written, read] = [output.type, input.type];
    const signOnly =
      [written, read].every(({ scalar }) => isInteger(scalar)) &&
      SCALAR_BITS[written.scalar] === SCALAR_BITS[read.scalar] &&
      !typeFault(written, { ...read, scalar: written.scalar }) &&
      !isTooNarrow(target, written, read);
    return { code, message, rule, severity: signOnly && target.toleratesSignMismatch ? 'warning' : 'error' };
  }
  return isTooNarrow(target, output.type, input.type) ? { code: 'narrower-input', message, rule } : undefined;
}

function interpolationFinding(
  boundary: Boundary,
  target: Target,
  output: ValueLeaf,
  input: ValueLeaf,
): Finding | undefined {
  const [written, read] = [output.attributes, input.attributes];
  if (!isFragmentInput(boundary.reader) || interpolationOf(written) === interpolationOf(read)) return undefined;
  const rule = target.rules.interpolation;
  if (target.matchesInterpolation) {
    const message = `\`${input.path}\` is read as (${interpolationOf(read)}), but written as (${interpolationOf(written)})`;
    return { code: 'interpolation-mismatch', message, rule };
  }
  const perPrimitive = written.rate === 'primitive' || read.rate === 'primitive';
  const unaffected = mustBeFlat(input) || read.perVertex || perPrimitive || read.interpolation === 'flat';
  if (written.interpolation !== 'flat' || unaffected) return undefined;
  const message = `\`${output.path}\` is written flat, but \`${input.path}\` will be interpolated`;
  return { code: 'flat-on-output-only', severity: 'warning', message, rule };
}

function hasVariables({ writer, reader }: Boundary): boolean {
  return [writer, reader].every(({ entryPoint }) => traitsOf(entryPoint).io === 'variables');
}

function pairFindings(boundary: Boundary, target: Target, output: ValueLeaf, input: ValueLeaf): Finding[] {
  const [written, read] = [output.attributes, input.attributes];
  const variables = hasVariables(boundary);
  const findings = [
    typeFinding(boundary, target, output, input),
    interpolationFinding(boundary, target, output, input),
  ];
  const shape =
    variables && target.keepsComposites && !(findings[0] && isError(findings[0])) && shapeFinding(output, input);
  if (shape) {
    const [from, to] = [output, input].map(({ variable }) => typeName(variable.type));
    const message = `\`${input.path}\` is read from ${to}, but written in ${from}`;
    const rule = shape.severity
      ? 'the specification does not settle whether a block matches loose variables'
      : 'composites must be equivalent, member by member ("Interface Matching")';
    findings.push({ ...shape, message, rule });
  }
  if (variables && (written.rate ?? 'vertex') !== (read.rate ?? 'vertex')) {
    findings.push({
      code: 'rate-mismatch',
      message: `\`${input.path}\` is read per ${read.rate ?? 'vertex'}, but written per ${written.rate ?? 'vertex'}`,
      rule: 'Patch and PerPrimitiveEXT must agree (VUID-RuntimeSpirv-OpVariable-08746)',
    });
  }
  if (variables && target.keepsComposites && !written.invariant !== !read.invariant) {
    findings.push({
      code: 'invariant-mismatch',
      severity: 'warning',
      message: `only one of \`${output.path}\` and \`${input.path}\` is Invariant`,
      rule: 'Invariant is not among the decorations that may differ, though the tools accept it ("Interface Matching")',
    });
  }
  if (linksByName(boundary) && (written.user === undefined) !== (read.user === undefined)) {
    findings.push({
      code: 'one-sided-user-name',
      severity: 'warning',
      message: `only one of \`${output.path}\` and \`${input.path}\` has a user name`,
      rule: `${target.rules.coverage}; it is unsure whether Metal links these`,
    });
  }
  return findings.filter((finding) => finding !== undefined);
}

/** Whether the pipeline may be made though nothing feeds this input. */
export function isDispensable({ entryPoint }: Side, input: ValueLeaf): boolean {
  return HOMES[entryPoint.dialect].toleratesUnusedInput && (input.attributes.conditional === true || isUnused(input));
}

export function unfedFinding({ writer, reader }: Boundary, target: Target, input: ValueLeaf): Finding {
  const { location, component, user } = input.attributes;
  const number = location === undefined ? '' : ` at location ${location}${component ? `, component ${component}` : ''}`;
  const place = user === undefined ? number : ` as user(${user})`;
  return {
    code: 'missing-output',
    message: `${sideName(reader)} \`${input.path}\`${place} matches no output of the ${writer.entryPoint.stage} stage`,
    rule: target.rules.coverage,
    ...(isDispensable(reader, input) && {
      severity: 'warning',
      cause: 'the function never reads it, and it is unsure whether Metal then refuses the pipeline',
    }),
  };
}

function crossedFinding(target: Target, input: ValueLeaf, output: ValueLeaf, namesake: ValueLeaf): Finding {
  const [read, fed, meant] = [input, output, namesake].map((leaf) => {
    const { semantic } = leaf.variable;
    return `\`${leaf.path}\`${semantic && !leaf.path.endsWith(semantic) ? ` (${semantic})` : ''}`;
  });
  const by = input.variable.semantic && namesake.variable.semantic ? 'names or semantics' : 'names';
  return {
    code: 'crossed-names',
    severity: 'warning',
    message: `${read} is fed by ${fed}, not by ${meant}`,
    rule: `legal, since ${target.title} does not link these by their ${by}, but almost surely wrong`,
  };
}

/** What a wrong location can look like. */
const MISPLACED: readonly DiagnosticCode[] = ['missing-output', 'type-mismatch', 'wider-input', 'crossed-names'];

export function matchingFaults(boundary: Boundary, target: Target, pairs: Pairs): Fault[] {
  const { writer, reader } = boundary;
  const named = namesakes(boundary);
  const faults = reader.values.flatMap((input) => {
    const output = pairs.get(input);
    const namesake = named.get(input) === output ? undefined : named.get(input);
    // An input with no location is already a fault of its own stage.
    const linked = linksByName(boundary) || ownLocation(input) !== undefined || ownAttributes(input).user !== undefined;
    const findings = output
      ? pairFindings(boundary, target, output, input)
      : linked
        ? [unfedFinding(boundary, target, input)]
        : [];
    if (output && namesake && findings.every(({ severity }) => severity === 'warning')) {
      findings.push(crossedFinding(target, input, output, namesake));
    }
    const related = [output, namesake].flatMap((leaf) => (leaf ? [describe(writer, leaf)] : []));
    const undecided = input.attributes.conditional || output?.attributes.conditional;
    return findings.flatMap((finding) => {
      const misplaced = MISPLACED.includes(finding.code);
      const cause = misplaced || namesake ? causeOf(boundary, namesake) : undefined;
      const remedy = 'make the stages agree: `interstage legalize --relocate` numbers both afresh';
      const doubt: Partial<Finding> = undecided
        ? { code: 'undecidable', severity: 'warning', cause: 'a function constant decides', remedy: undefined }
        : {};
      return leafFaults(reader, [input], () => ({ ...finding, related, ...(cause && { cause, remedy }), ...doubt }));
    });
  });
  return hasVariables(boundary) ? [...faults, ...builtInMatchingFaults(boundary)] : faults;
}
