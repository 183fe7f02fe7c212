// Lines a reader's tessellation record up with its writer's. The writer is never changed.
import { isError } from '../interface/diagnostic.js';
import { isValue, type Leaf, recordLeaves } from '../interface/leaves.js';
import type { RecordPlan } from '../interface/plan.js';
import { DROPPED } from '../interface/tessellation.js';
import { isPlaceholder, pairRecords, type RecordLink, recordFaults, recordGuesses } from '../targets/records.js';
import { atEntryPoint } from '../targets/side.js';
import { refuseAny } from './refusal.js';

export function planRecord(link: RecordLink): RecordPlan | undefined {
  const faults = recordFaults(link).filter(isError);
  if (faults.length === 0) return undefined;
  refuseAny([...faults.filter(({ code }) => code !== 'record-drift'), ...recordGuesses(link)], 'metal');
  const { record, entryPoint } = link.reader;
  const pairs: ReadonlyMap<Leaf, Leaf> = pairRecords(link);
  const leaves = recordLeaves(record);
  const isFiller = (leaf: Leaf): boolean => isValue(leaf) && isPlaceholder(leaf);
  refuseAny(
    leaves
      .filter((leaf) => !pairs.has(leaf) && !isFiller(leaf))
      .slice(0, 1)
      .map(({ path }) =>
        atEntryPoint(entryPoint, { code: 'refused', message: `nothing in the writer's record answers to \`${path}\`` }),
      ),
    'metal',
  );
  return {
    record,
    stride: link.writer.record.stride,
    offsets: leaves.map((leaf) => (isFiller(leaf) ? DROPPED : (pairs.get(leaf)?.offset ?? 0))),
  };
}
