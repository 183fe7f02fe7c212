// What each API's table says of a built-in, and the check of a declaration against it.
import type { Leaf } from '../interface/leaves.js';
import type { Stage } from '../interface/module.js';
import { type IoType, typeName } from '../interface/types.js';
import { type Finding, type Side, sideName } from './side.js';

export interface BuiltIn {
  /** As `typeName` writes them. `N` stands for any length. */
  readonly types: readonly string[];
  /** The stages that read it, and those that write it. */
  readonly inputs?: readonly Stage[];
  readonly outputs?: readonly Stage[];
}

/** From rows that each give the names, split by white space, of built-ins that are alike. */
export function tableOf<B extends BuiltIn>(rows: readonly (readonly [names: string, B])[]): ReadonlyMap<string, B> {
  return new Map(rows.flatMap(([names, row]) => names.split(/\s+/).map((name) => [name, row] as const)));
}

export function findBuiltIn({ leaves }: Side, name: string): Leaf | undefined {
  return leaves.find(({ attributes }) => attributes.builtIn === name);
}

export function invalidBuiltIn(message: string, rule: string, remedy?: string): Finding {
  return { code: 'invalid-built-in', message, rule, remedy };
}

/** `a, b or c` */
export function either(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join();
}

/** `source` is where the specification says so. */
export function builtInTypeFinding(name: string, row: BuiltIn, type: IoType, source: string): Finding | undefined {
  const declared = typeName(type);
  const anyLength = type.kind === 'array' ? `array<${typeName(type.element)}, N>` : declared;
  if (row.types.includes(declared) || row.types.includes(anyLength)) return undefined;
  return invalidBuiltIn(`${name} cannot be ${declared}`, `${name} is ${either(row.types)} (${source})`);
}

export function builtInSideFinding(name: string, row: BuiltIn, side: Side, source: string): Finding | undefined {
  if (row[side.direction]?.includes(side.entryPoint.stage)) return undefined;
  const { inputs = [], outputs = [] } = row;
  const places = [...inputs.map((stage) => `${stage} input`), ...outputs.map((stage) => `${stage} output`)];
  const rule = places.length > 0 ? `${name} is a ${either(places)}` : `no graphics or compute stage has ${name}`;
  return invalidBuiltIn(`${name} is not a ${sideName(side)}`, `${rule} (${source})`);
}
