// Vertex attributes against the vertex stage's inputs.
import type { Fault } from '../../interface/diagnostic.js';
import { componentCount, isUnused, type ValueLeaf } from '../../interface/leaves.js';
import { SCALAR_BITS, typeName } from '../../interface/types.js';
import { type Channel, formatOf, scalarClass } from '../../job/formats.js';
import { leafFaults } from '../declarations.js';
import type { VertexAttributeState } from '../pipeline-state.js';
import { type Finding, ownLocation, type Side } from '../side.js';
import type { Target } from '../target.js';
import { channelsOf, numericTypeOf } from './numeric.js';
import { type Rule, STATE_RULES, type StateRules } from './rules.js';

const WIDE: Rule = {
  severity: 'error',
  rule: 'a 64-bit input needs a 64-bit format with all its components, and no other input has one (VUID-VkGraphicsPipelineCreateInfo-pVertexInputState-08929, -08930, -09198)',
};

function brokenRule(input: ValueLeaf, channels: readonly Channel[], rules: StateRules): Rule | undefined {
  const [channel] = channels;
  if (!channel) return undefined;
  const { scalar } = input.type;
  const [given, read] = [scalarClass(channel), numericTypeOf(scalar)];
  if (given !== read) {
    if (read === 'float') return rules.integerAsFloat;
    return given === 'uint' && channel.bits < SCALAR_BITS[scalar] && [8, 16].includes(channel.bits)
      ? rules.smallUnsignedAsSigned
      : rules.attributeType;
  }
  if ((channel.bits === 64) !== (SCALAR_BITS[scalar] === 64)) return WIDE;
  const end = (input.attributes.component ?? 0) + componentCount(input.type);
  return channel.bits === 64 && end > 2 * channels.length ? WIDE : undefined;
}

function attributeFinding(input: ValueLeaf, attribute: VertexAttributeState, target: Target): Finding | undefined {
  const rules = STATE_RULES[target.name];
  const { format, stride = 0 } = attribute;
  const subject = `vertex input \`${input.path}\``;
  const name = format && (formatOf(format).vertex ?? format);
  if (name && rules.vertexFormats?.test(name) === false) {
    const message = `${subject} is fed ${name}, and ${target.title} has no such vertex format`;
    return { code: 'unsupported-feature', message };
  }
  const broken = brokenRule(input, channelsOf(format), rules);
  if (broken)
    return { code: 'format-mismatch', message: `${subject} is ${typeName(input.type)}, but is fed ${name}`, ...broken };
  if (stride % 4 === 0 || !rules.unalignedStride) return undefined;
  return { code: 'unsupported-feature', message: `${subject} has a stride of ${stride}`, ...rules.unalignedStride };
}

export function attributeFaults(inputs: Side, attributes: readonly VertexAttributeState[], target: Target): Fault[] {
  const rules = STATE_RULES[target.name];
  const byLocation = new Map(attributes.map((attribute) => [attribute.location, attribute]));
  return leafFaults(inputs, inputs.values, (input) => {
    const location = ownLocation(input);
    const mayBeAbsent = input.attributes.conditional || (rules.dropsUnusedInputs && isUnused(input));
    if (location === undefined || mayBeAbsent) return undefined;
    const attribute = byLocation.get(location);
    if (attribute) return attributeFinding(input, attribute, target);
    const message = `vertex input \`${input.path}\` at location ${location} has no attribute`;
    return { code: 'missing-attribute', message, ...rules.missingAttribute };
  });
}
