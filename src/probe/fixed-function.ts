// The ends of wires outside the shaders: vertex attributes and colour targets, in formats that every API has.
import { groupBy, range } from '../base/collections.js';
import { COMPONENTS } from '../dialects/text/wrap.js';
import { isInteger, SCALAR_BITS, type Scalar } from '../interface/types.js';
import { type Component, channelOf, placeKey } from './components.js';

/** One attribute or target. Its ends are in the order of its channels; a channel that nothing uses has none. */
export interface Port {
  readonly location: number;
  /** The dual-source index. */
  readonly index: number;
  readonly format: string;
  readonly ends: readonly Component[];
}

function formatOf(channels: number, scalar: Scalar, floatBits: number): string {
  const bits = SCALAR_BITS[scalar] === 64 ? 64 : isInteger(scalar) ? 8 : floatBits;
  const type = !isInteger(scalar) ? 'float' : scalar.startsWith('i') ? 'sint' : 'uint';
  return `${'rgba'.slice(0, channels)}${bits}${type}`;
}

function portsOf(
  ends: readonly Component[],
  make: (group: readonly Component[], port: Omit<Port, 'format' | 'ends'>, scalar: Scalar) => Port,
): Port[] {
  const groups = groupBy(ends, ({ location, leaf }) => `${location} ${leaf?.attributes.index ?? 0}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first || first.location === null) return [];
    return make(group, { location: first.location, index: first.leaf?.attributes.index ?? 0 }, first.scalar);
  });
}

const channelsUsed = (group: readonly Component[]): number => Math.min(4, 1 + Math.max(...group.map(channelOf)));

export function attributesFor(inputs: readonly Component[]): Port[] {
  return portsOf(inputs, (group, { location }, scalar) => {
    // A 64-bit format of more than two channels takes a second location.
    const channels = SCALAR_BITS[scalar] === 64 ? channelsUsed(group) : 4;
    const ends = range(channels).map((component) => {
      const name = `attribute${location}.${COMPONENTS[component]}`;
      return { name, key: placeKey(location, component), scalar, component, location };
    });
    return { location, index: 0, format: formatOf(channels, scalar, 32), ends };
  });
}

/**
 * WebGPU and Metal refuse a target with more channels than its output, and their one format of three holds floats. So
 * an integer's third component can be seen only if the shader is `widened` on its way there.
 */
export function targetsFor(outputs: readonly Component[], widened: boolean): Port[] {
  return portsOf(outputs, (group, { location, index }, scalar) => {
    const used = channelsUsed(group);
    const channels = used !== 3 ? used : widened ? 4 : isInteger(scalar) ? 2 : 3;
    const written = range(channels).filter((channel) => group.some((end) => channelOf(end) === channel));
    const ends = written.map((component) => {
      const name = `target${location}${index ? `.src${index}` : ''}.${'rgba'[component]}`;
      return { name, key: placeKey(location, component, index), scalar, component, location };
    });
    return { location, index, format: channels === 3 ? 'rg11b10ufloat' : formatOf(channels, scalar, 16), ends };
  });
}
