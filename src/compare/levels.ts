// How a picture holds a channel's value. An 8-bit picture holds 8-bit unorm and sRGB channels as stored, integers from
// 0 to 255, and 0 to 1 of anything else in 255 steps. A 16-bit one has 65,535 steps, and holds wider integers as stored.
// Depth and stencil are grey.
import type { Channel, ChannelName } from '../job/formats.js';
import { type Field, isFloat, shaderValue, type Value } from './fields.js';

export const OPAQUE = 255;

/** Which bytes of a pixel show each channel. */
export const PLACES: Readonly<Record<ChannelName, readonly number[]>> = {
  r: [0],
  g: [1],
  b: [2],
  a: [3],
  depth: [0, 1, 2],
  stencil: [0, 1, 2],
};

export const placeOf = ({ name }: Channel): number => PLACES[name][0] ?? 0;
export const isNormalized = ({ type }: Field): boolean => type === 'unorm' || type === 'snorm' || type === 'srgb';

/** The samples of a picture that one unit of the channel takes: a whole number, or for a fraction all of 0 to 1. */
function scaleOf(channel: Field, top: number): number {
  if (channel.type !== 'srgb' && (isNormalized(channel) || isFloat(channel))) return top;
  return channel.bits <= 8 ? top / OPAQUE : 1;
}

/** Outside 0 to `top`, or NaN, where a picture cannot hold the value. */
export function levelOf(channel: Field, stored: Value, top: number = OPAQUE): number {
  return Math.round(Number(channel.type === 'srgb' ? stored : shaderValue(channel, stored)) * scaleOf(channel, top));
}

export function storedOf(channel: Field, level: number, top: number): number {
  const units = level / scaleOf(channel, top);
  if (channel.type === 'srgb' || !isNormalized(channel)) return units;
  return Math.round(units * (2 ** (channel.bits - (channel.type === 'snorm' ? 1 : 0)) - 1));
}
