// All that is known of one file: its syntax, its entry points, and which structs play a part in them.
import { groupBy } from '../../base/collections.js';
import type { Direction } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText } from '../../interface/source.js';
import { isIoAttribute } from './attributes.js';
import { type Entry, readEntry } from './entry.js';
import { typeArgument } from './library.js';
import { Model } from './model.js';
import { parseMsl } from './parse.js';
import { Environment } from './resolve.js';
import { specialize } from './specialize.js';
import { attributeOf, type StructSyntax, type Unit } from './syntax.js';
import type { MslStruct, MslType } from './types.js';

export interface Analysis {
  readonly unit: Unit;
  readonly root: Environment;
  readonly model: Model;
  readonly entries: readonly Entry[];
}

/** `constants` are the values of function constants, by their indices. */
export function analyse(source: SourceText, constants?: ReadonlyMap<number, number>): Analysis {
  const unit = constants ? specialize(parseMsl(source), constants) : parseMsl(source);
  const root = new Environment(unit.scope);
  const model = new Model();
  const names = new Set<string>();
  const entries = unit.entries.map((syntax) => {
    if (names.has(syntax.hostName)) {
      throw new ShaderError('syntax', `the entry point \`${syntax.hostName}\` is defined twice`, syntax.result.span);
    }
    names.add(syntax.hostName);
    return readEntry(syntax, unit, root, model);
  });
  return { unit, root, model, entries };
}

const WRAPPERS = new Set(['patch_control_point', 'imageblock']);

/** The structs that these types are or hold, and with `pointers` those that they point at. */
export function structsIn(types: readonly MslType[], pointers = false): Set<MslStruct> {
  const structs = new Set<MslStruct>();
  const queue = [...types];
  for (let type = queue.pop(); type; type = queue.pop()) {
    if (type.kind === 'array') {
      queue.push(type.wrapper ?? type.element);
    } else if (type.kind === 'pointer' && pointers) {
      queue.push(type.target());
    } else if (type.kind === 'opaque' && WRAPPERS.has(type.name)) {
      queue.push(typeArgument(type, 0) ?? { ...type, name: '' });
    } else if (type.kind === 'struct' && !structs.has(type)) {
      structs.add(type);
      for (const field of type.fields) queue.push(field.type);
    }
  }
  return structs;
}

/** The `Master` of `[[imageblock_data(Master)]]`, and the structs in it: their user names tell the members apart. */
function masterImageblocks({ tokens, structs }: Unit): StructSyntax[] {
  const names = new Set<string>();
  for (const [at, { text }] of tokens.entries()) {
    if (text === 'imageblock_data' && tokens[at + 1]?.text === '(') names.add(tokens[at + 2]?.text ?? '');
  }
  if (names.size === 0) return [];
  const byName = groupBy(structs, ({ name }) => name);
  for (const name of names)
    for (const { members } of byName.get(name) ?? []) for (const { typeText } of members) names.add(typeText);
  return structs.filter(({ name }) => names.has(name));
}

/** The structs whose attributes mean something, leaving out the sides that `replaced` picks. */
export function ioStructs(
  { entries, model, unit }: Analysis,
  replaced: (entry: Entry, direction: Direction) => boolean = () => false,
): Set<StructSyntax> {
  const types = entries.flatMap((entry) => [
    ...(['inputs', 'outputs'] as const)
      .flatMap((direction) => (replaced(entry, direction) ? [] : entry.entryPoint[direction]))
      .flatMap((variable) => model.origins.get(variable)?.type ?? []),
    // An imageblock's members carry `color` too.
    ...entry.parameters
      .filter(({ syntax, type }) => type.kind === 'opaque' || attributeOf(syntax, 'imageblock_data'))
      .map(({ type }) => type),
  ]);
  return new Set([...[...structsIn(types)].map((struct) => struct.syntax), ...masterImageblocks(unit)]);
}

export function staleStructs({ unit }: Analysis, io: ReadonlySet<StructSyntax>): StructSyntax[] {
  return unit.structs.filter(
    (struct) => !io.has(struct) && struct.members.some((member) => member.attributes.some(isIoAttribute)),
  );
}
