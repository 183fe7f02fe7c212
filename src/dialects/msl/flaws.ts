// What Metal refuses in how IO is written, though the types and attributes that come of it look right.
import type { Flaw } from '../../interface/types.js';
import { isBuiltIn, isInterpolation, isIoAttribute } from './attributes.js';
import { type Attribute, attributeOf, type Declarator } from './syntax.js';
import { spell } from './tokens.js';
import type { MslStruct, MslType } from './types.js';

const REDECLARE = { remedy: 'declare it afresh', repair: 'automatic' } as const;

const textOf = ({ name, arguments: given }: Attribute): string =>
  given.length > 0 ? `${name}(${spell(given)})` : name;

/** A declaration has one attribute of each of these kinds. */
function kindOf(attribute: Attribute): string | undefined {
  if (isBuiltIn(attribute) || attribute.name === 'color') return 'meaning';
  return ['attribute', 'index', 'user'].includes(attribute.name) ? attribute.name : undefined;
}

function exclusionFlaw(attributes: readonly Attribute[]): Flaw | undefined {
  const invalid = (fault: string, rule: string): Flaw => ({ code: 'invalid-attribute', fault, rule });
  const [depth, coverage] = ['depth', 'post_depth_coverage'].map((name) => attributeOf({ attributes }, name));
  if (depth && !['any', 'greater', 'less'].includes(spell(depth.arguments)))
    return invalid(`has [[${textOf(depth)}]]`, 'depth takes any, greater or less (MSL 5.2.3.5)');
  if (coverage && !attributeOf({ attributes }, 'sample_mask'))
    return invalid('has [[post_depth_coverage]]', 'that goes with [[sample_mask]] alone (MSL 5.2.3.4)');
  const firsts = new Map<string | undefined, string>();
  for (const attribute of attributes) {
    const [kind, text] = [kindOf(attribute), textOf(attribute)];
    const first = firsts.get(kind) ?? text;
    if (kind && first !== text)
      return invalid(`has both [[${first}]] and [[${text}]]`, 'these attributes exclude each other (MSL 5.2.3)');
    firsts.set(kind, text);
  }
  return undefined;
}

export function declarationFlaw({ attributes, extents, nameAt }: Declarator, isInterpolant: boolean): Flaw | undefined {
  const exclusion = exclusionFlaw(attributes);
  if (exclusion) return exclusion;
  const interpolations = new Set(attributes.filter(isInterpolation).map(({ name }) => name));
  if (interpolations.size > (isInterpolant ? 0 : 1)) {
    return {
      code: 'invalid-attribute',
      fault: `is ${[...(isInterpolant ? ['an interpolant'] : []), ...interpolations].join(' and ')}`,
      rule: 'a member has one interpolation, and an interpolant has it in its type (MSL 5.4)',
    };
  }
  if (extents.length === 0) return undefined;
  // The lists that follow the name without a break stand before the brackets.
  const brackets = attributes.reduce((end, { list }) => (list.from === end ? list.to : end), nameAt + 1);
  const late = attributes.find((attribute) => isIoAttribute(attribute) && attribute.list.from > brackets);
  return (
    late && {
      code: 'misplaced-attribute',
      fault: `has [[${late.name}]] after its brackets`,
      rule: 'there an attribute applies to the type; it goes before them (MSL table 5.4)',
      ...REDECLARE,
    }
  );
}

/** Padding is no member to us, but it is one to Metal. The struct's first member bears the flaw. */
export function paddingFlaw({ syntax, fields }: MslStruct): Flaw | undefined {
  const padding = syntax.members.find((member, index) => member !== fields[index]?.syntax);
  return (
    padding && {
      code: 'composite-io',
      fault: `shares its struct with the array \`${padding.name}\``,
      rule: 'IO members are scalars and vectors, and padding is no exception (MSL 5.2.4)',
      ...REDECLARE,
    }
  );
}

/** Built-ins and colour attachments need no `stage_in`, and an attribute that we do not know may be another such. */
const needsStageIn = ({ attributes }: Declarator): boolean =>
  attributes.every((each) => isIoAttribute(each) && !isBuiltIn(each) && each.name !== 'color');

/** `first` is the function's first `stage_in` argument. */
export function parameterFlaw(syntax: Declarator, type: MslType, first: Declarator | undefined): Flaw | undefined {
  const fault = attributeOf(syntax, 'stage_in')
    ? syntax !== first && !attributeOf(syntax, 'function_constant') && 'is a second [[stage_in]] argument'
    : needsStageIn(syntax) &&
      (type.kind !== 'struct' || type.fields.some((field) => needsStageIn(field.syntax))) &&
      'is an input outside [[stage_in]]';
  if (!fault) return undefined;
  const rule = "one [[stage_in]] argument holds all of the user's inputs (MSL 5.2.4)";
  return { code: 'misplaced-attribute', fault, rule, ...REDECLARE };
}
