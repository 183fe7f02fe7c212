// A Metal function has 31 buffers. MoltenVK fills them with descriptor sets from 0 up, and vertex bindings from 30 down.
import type { Fault } from '../../interface/diagnostic.js';
import type { EntryPoint } from '../../interface/module.js';
import type { VertexAttributeState } from '../pipeline-state.js';
import { atEntryPoint } from '../side.js';
import { DESCRIPTOR_SETS } from './features.js';
import { MOLTENVK } from './version.js';

const LAST_BUFFER = 30;
/** How far below the last vertex binding a vertex kernel's records go. */
const RECORD_OFFSET = 5;

export function bufferFaults(entryPoints: readonly EntryPoint[], attributes: readonly VertexAttributeState[]): Fault[] {
  const vertex = entryPoints.find(({ stage }) => stage === 'vertex');
  if (!vertex) return [];
  const bindings = attributes.flatMap(({ binding }) => binding ?? []);
  const sets = entryPoints.some(({ resources }) => resources.length > 0) ? DESCRIPTOR_SETS : 0;
  const pushConstants = vertex.pushConstantSize > 0 ? [sets] : [];
  const common = {
    code: 'limit-exceeded',
    rule: `on ${MOLTENVK}, sets, push constants and vertex bindings share 31 buffers`,
    remedy: 'give the vertex bindings lower numbers',
  } as const;
  const highest = bindings.reduce((most, binding) => Math.max(most, binding), -1);
  const writesRecords = vertex.outputs.length > 0 && entryPoints.some(({ stage }) => stage === 'tessellation-control');
  if (writesRecords && LAST_BUFFER - highest - RECORD_OFFSET < sets + pushConstants.length) {
    const message = `vertex binding ${highest} leaves no buffer for the vertex stage's outputs`;
    return [atEntryPoint(vertex, { ...common, message })];
  }
  const taken = new Set([...vertex.resources.map(({ set }) => set), ...pushConstants]);
  return [...new Set(bindings)]
    .filter((binding) => taken.has(LAST_BUFFER - binding))
    .map((binding) => {
      const message = `vertex binding ${binding} takes buffer ${LAST_BUFFER - binding}, which a set or the push constants have`;
      return atEntryPoint(vertex, { ...common, severity: 'warning', message });
    });
}
