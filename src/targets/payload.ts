// What a task stage hands to a mesh stage. It is memory and has no locations, so its two types are compared whole.
import { traitsOf } from '../dialects/dialects.js';
import { type Fault, type Label, labelAt } from '../interface/diagnostic.js';
import type { EntryPoint, Variable } from '../interface/module.js';
import { type IoType, SCALAR_BITS, typeName } from '../interface/types.js';
import { isInvented } from './names.js';
import type { Finding } from './side.js';

/** Vulkan guarantees this much, and Metal allows no more. */
const MAX_PAYLOAD_BYTES = 16384;

const RULE =
  'a payload that is read is one that the task stage passes, with its type (VUID-RuntimeSpirv-MeshEXT-12380)';
const UNCHECKED = 'the functions share bytes, not names, and Metal does not compare their types (MSL 5.2.3.9)';

const labelOf = (entryPoint: EntryPoint, payload: Variable): Label =>
  labelAt(entryPoint, payload, `${entryPoint.stage} payload \`${payload.name}\`: ${typeName(payload.type)}`);

/** With no padding, so no layout needs fewer. */
function bytesIn(type: IoType, known = new Map<IoType, number>()): number {
  if (type.kind === 'opaque') return 0;
  if (type.kind === 'array') return type.length * bytesIn(type.element, known);
  if (type.kind !== 'struct')
    return (SCALAR_BITS[type.scalar] / 8) * (type.kind === 'vector' ? type.width : type.columns * type.rows);
  const bytes = known.get(type) ?? type.members.reduce((sum, member) => sum + bytesIn(member.type, known), 0);
  known.set(type, bytes);
  return bytes;
}

/** The first place at which `read` is not `written`. `same` holds the structs that are known to agree. */
function difference(written: IoType, read: IoType, path: string, same: Map<IoType, IoType>): Finding | undefined {
  if (same.get(read) === written) return undefined;
  if (written.kind === 'array' && read.kind === 'array' && written.length === read.length)
    return difference(written.element, read.element, `${path}[0]`, same);
  if (written.kind !== 'struct' || read.kind !== 'struct') {
    if (written.kind === read.kind && typeName(written) === typeName(read)) return undefined;
    const message = `the payload's \`${path}\` is ${typeName(read)}, but ${typeName(written)} is written`;
    return { code: 'type-mismatch', message };
  }
  const names = new Set(written.members.map(({ name }) => name));
  for (const [index, { name, type }] of read.members.entries()) {
    const [source, inner] = [written.members[index], `${path}.${name || `_m${index}`}`];
    if (!source) return { code: 'type-mismatch', message: `the payload's \`${inner}\` is past what is written` };
    const found = difference(source.type, type, inner, same);
    if (found) return found;
    if (source.name === name || isInvented(name) || !names.has(name)) continue;
    const message = `the payload's \`${inner}\` is fed by \`${source.name}\`, not by \`${name}\``;
    return { code: 'crossed-names', severity: 'warning', message, remedy: 'declare the members in one order' };
  }
  same.set(read, written);
  if (read.members.length === written.members.length) return undefined;
  const message = `the payload's \`${path}\` has ${read.members.length} members, but ${written.members.length} are written`;
  return { code: 'type-mismatch', severity: 'warning', message };
}

function readFinding(task: EntryPoint, { name, type }: Variable): Finding | undefined {
  const { payload } = task;
  if (payload && !task.withholdsPayload) return difference(payload.type, type, name, new Map());
  const why = payload ? 'leaves its payload off OpEmitMeshTasksEXT' : 'has no payload';
  const remedy = 'pass it from the task stage';
  return { code: 'missing-output', message: `the mesh stage reads \`${name}\`, but the task stage ${why}`, remedy };
}

function readFaults(mesh: EntryPoint, entryPoints: readonly EntryPoint[]): Fault[] {
  const { payload } = mesh;
  if (!payload || payload.unused) return [];
  const checked = traitsOf(mesh).io === 'variables';
  const [rule, label] = [checked ? RULE : UNCHECKED, labelOf(mesh, payload)];
  const task = entryPoints.find(({ stage }) => stage === 'task');
  if (!task) {
    if (entryPoints.length === 1) return [];
    const message = `the mesh stage reads the payload \`${payload.name}\`, and no task stage is given`;
    return [{ code: 'missing-stage', severity: 'warning', message, rule, labels: [label] }];
  }
  const finding = readFinding(task, payload);
  if (!finding) return [];
  const writer = task.payload ? labelOf(task, task.payload) : labelAt(task, task, `task entry point \`${task.name}\``);
  return [{ ...finding, ...(!checked && { severity: 'warning' }), rule, labels: [label, writer] }];
}

function ownFaults(entryPoint: EntryPoint): Fault[] {
  const { payload, stage } = entryPoint;
  if (!payload) return [];
  const labels: Fault['labels'] = [labelOf(entryPoint, payload)];
  if (stage !== 'task' && stage !== 'mesh') {
    if (payload.unused) return [];
    const [message, rule] = [`a ${stage} stage has no task payload`, 'only task and mesh stages share one'];
    return [{ code: 'invalid-built-in', message, rule, labels, remedy: 'use a variable of another kind' }];
  }
  const bytes = bytesIn(payload.type);
  if (bytes <= MAX_PAYLOAD_BYTES) return [];
  const [message, rule] = [`the payload holds ${bytes} bytes`, `a payload has at most ${MAX_PAYLOAD_BYTES}`];
  return [{ code: 'limit-exceeded', message, rule, labels, remedy: 'pass less, or pass it in a buffer' }];
}

/** `entryPoints` are one pipeline's. */
export function payloadFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  return entryPoints.flatMap((each) => [
    ...ownFaults(each),
    ...(each.stage === 'mesh' ? readFaults(each, entryPoints) : []),
  ]);
}
