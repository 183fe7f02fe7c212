// Fills the argument buffers that a function takes. Metal's own encoder lays them out, as every tier of GPU allows.
import koffi from 'koffi';
import type { Gpu } from './device.js';
import type { Id } from './objc.js';
import { createBuffer } from './resources.js';

/** The buffers, textures and samplers of one stage on an encoder, or of one argument buffer. */
export interface Tables {
  buffer(buffer: Id<'MTLBuffer'>, offset: number, index: number): void;
  texture(texture: Id<'MTLTexture'>, index: number): void;
  sampler(sampler: Id<'MTLSamplerState'>, index: number): void;
}

export interface ArgumentBuffer extends Tables {
  readonly id: Id<'MTLBuffer'>;
  /** A member that is plain data. */
  constant(bytes: Uint8Array, index: number): void;
}

/** `index` is the n of the parameter's `[[buffer(n)]]`. Its members are then set by their `[[id(n)]]`. */
export function createArgumentBuffer(gpu: Gpu, owner: Id<'MTLFunction'>, index: number): ArgumentBuffer {
  const encoder = owner.send('newArgumentEncoderWithBufferIndex:', index);
  const { id } = createBuffer(gpu, encoder.send('encodedLength'));
  encoder.send('setArgumentBuffer:offset:', id, 0);
  return {
    id,
    buffer: (...entry) => encoder.send('setBuffer:offset:atIndex:', ...entry),
    texture: (...entry) => encoder.send('setTexture:atIndex:', ...entry),
    sampler: (...entry) => encoder.send('setSamplerState:atIndex:', ...entry),
    constant: (bytes, member) =>
      new Uint8Array(koffi.view(encoder.send('constantDataAtIndex:', member), bytes.length)).set(bytes),
  };
}
