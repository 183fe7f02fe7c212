// The selectors with which each kind of function is given its resources.
import type { Tables } from './argument-buffers.js';
import type { Constant } from './constants.js';
import type { Id } from './objc.js';

export type ComputeEncoder = Id<'MTLComputeCommandEncoder'>;
export type RenderEncoder = Id<'MTLRenderCommandEncoder'>;

export interface StageEncoder extends Tables {
  /** Makes resident what only an argument buffer refers to. */
  use(resource: Id<'MTLBuffer'> | Id<'MTLTexture'>, usage: readonly Constant<'MTLResourceUsage'>[]): void;
}

export function kernelEncoder(encoder: ComputeEncoder): StageEncoder {
  return {
    buffer: (...entry) => encoder.send('setBuffer:offset:atIndex:', ...entry),
    texture: (...entry) => encoder.send('setTexture:atIndex:', ...entry),
    sampler: (...entry) => encoder.send('setSamplerState:atIndex:', ...entry),
    use: (...entry) => encoder.send('useResource:usage:', ...entry),
  };
}

const SELECTORS = {
  Object: ['setObjectBuffer:offset:atIndex:', 'setObjectTexture:atIndex:', 'setObjectSamplerState:atIndex:'],
  Mesh: ['setMeshBuffer:offset:atIndex:', 'setMeshTexture:atIndex:', 'setMeshSamplerState:atIndex:'],
  Vertex: ['setVertexBuffer:offset:atIndex:', 'setVertexTexture:atIndex:', 'setVertexSamplerState:atIndex:'],
  Fragment: ['setFragmentBuffer:offset:atIndex:', 'setFragmentTexture:atIndex:', 'setFragmentSamplerState:atIndex:'],
} as const;

export type RenderStage = keyof typeof SELECTORS;

export function stageEncoder(encoder: RenderEncoder, stage: RenderStage): StageEncoder {
  const [buffer, texture, sampler] = SELECTORS[stage];
  return {
    buffer: (...entry) => encoder.send(buffer, ...entry),
    texture: (...entry) => encoder.send(texture, ...entry),
    sampler: (...entry) => encoder.send(sampler, ...entry),
    use: (...entry) => encoder.send('useResource:usage:stages:', ...entry, stage),
  };
}
