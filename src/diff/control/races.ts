// Finds in a control's log the sites whose values depend on the order of invocations, or on memory that nothing set.
import { required } from '../../base/errors.js';
import { type Access, type Cause, ENTRY, POISON_OPERAND, POISON_RESULT, type Site } from './settings.js';

/** Stands for several invocations or values. */
const MANY = -1;

/** The accesses of one site to one address, in one workgroup between two barriers. */
interface Batch {
  readonly site: number;
  readonly access: Access;
  readonly group: number;
  readonly epoch: number;
  invocation: number;
  value: number;
}

function mayOverlap(a: Batch, b: Batch): boolean {
  return a.group !== b.group || (a.epoch === b.epoch && (a.invocation === MANY || a.invocation !== b.invocation));
}

/** The bits that `a` earns for running beside `b`. */
function harmTo({ access, value }: Batch, { access: other, value: otherValue }: Batch): number {
  if (other.kind === 'load') return 0;
  if (access.kind === 'load') return POISON_RESULT;
  if (access.kind === 'store')
    return other.kind === 'store' && value !== MANY && value === otherValue ? 0 : POISON_OPERAND;
  return POISON_RESULT | (access.commutes && access.commutes === other.commutes ? 0 : POISON_OPERAND);
}

/** `buffer` is the control's, with `count` entries at its end. Adds to `flags`, and gives the causes. */
export function findRaces(buffer: Uint32Array, count: number, sites: readonly Site[], flags: number[]): Set<Cause> {
  const causes = new Set<Cause>();
  const flag = (site: number, bits: number, cause: Cause): void => {
    flags[site] = (flags[site] ?? 0) | bits;
    if (bits) causes.add(cause);
  };
  const barriers = new Map<string, number>();
  // A driver may never resume the invocations that wait at such a barrier.
  const ending = sites.flatMap((site) => (site.kind === 'end' ? site.stage : []));
  const unended = new Set<number>();
  const memories = new Map<string, Map<number, Batch[]>>();
  for (let index = 1; index <= count; index++) {
    const at = buffer.length - index * ENTRY.size;
    const [site = 0, invocation = 0, group = 0, epoch = 0, start = 0, value = 0] = buffer.subarray(at, at + ENTRY.size);
    const access = required(sites[site], 'a logged site');
    if (access.kind === 'end') {
      const passed = barriers.get(`${site} ${group}`) ?? epoch;
      if (passed !== epoch) causes.add('a barrier that only some invocations reach');
      barriers.set(`${site} ${group}`, passed);
      unended.delete(invocation);
    }
    if (!('memory' in access)) continue;
    if (access.local && ending.some((stage) => access.memory.startsWith(`${stage} `))) unended.add(invocation);
    const key = access.local ? `${access.memory} ${group}` : access.memory;
    const memory = memories.get(key) ?? new Map<number, Batch[]>();
    memories.set(key, memory);
    for (let address = start; address < start + access.size; address++) {
      const batches = memory.get(address) ?? [];
      memory.set(address, batches);
      if (access.unset && access.kind !== 'store' && !batches.some((each) => each.access.kind === 'store')) {
        flag(site, POISON_RESULT | POISON_OPERAND, 'an unset variable or output');
      }
      const batch = batches.findLast((each) => each.site === site && each.group === group && each.epoch === epoch);
      if (!batch) batches.push({ site, access, group, epoch, invocation, value });
      if (batch && batch.invocation !== invocation) batch.invocation = MANY;
      if (batch && batch.value !== value) batch.value = MANY;
    }
  }
  if (unended.size > 0) causes.add('a barrier that only some invocations reach');
  for (const memory of memories.values()) {
    for (const batches of memory.values()) {
      const writers = batches.filter(({ access }) => access.kind !== 'load');
      for (const a of batches) {
        for (const b of writers) if (mayOverlap(a, b)) flag(a.site, harmTo(a, b), 'a race between invocations');
      }
    }
  }
  return causes;
}
