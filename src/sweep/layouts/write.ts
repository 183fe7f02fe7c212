// A compute shader that copies each scalar of `given` to `seen`, and stores a number in each scalar of `written`.
import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import { type Leaf, leavesOf, memberName, WORD } from './offsets.js';
import type { Layout, Member } from './shape.js';
import { LAYOUT_SYNTAX, type LayoutSyntax, type Types } from './syntax.js';

/** The floats in the first word of `given`, and that the shader stores in that of `written`. Each word adds one. */
export const [FIRST_GIVEN, FIRST_WRITTEN] = [1000, 5000];

const componentOf = ({ type }: Leaf, index: number): string => (type.width > 1 ? `.${'xyzw'[index]}` : '');

function stepsOf({ steps }: Leaf, zero = ''): string {
  return steps.map((step) => (typeof step === 'string' ? `.${step}` : `[${zero}${step}]`)).join('');
}

/** Each scalar in the order of `seen`, with its offset in bytes. */
export function scalarsOf(layout: Layout): { path: string; offset: number }[] {
  return leavesOf(layout).flatMap((leaf) =>
    leaf.offsets.map((offset, index) => ({
      path: memberName(leaf.member) + stepsOf(leaf) + componentOf(leaf, index),
      offset,
    })),
  );
}

class LayoutWriter implements Types {
  readonly #syntax: LayoutSyntax;
  /** By their members. */
  readonly #structs = new Map<string, { name: string; text: string }>();
  readonly #body: string[] = [];
  readonly #zero: string;
  #seen = 0;

  constructor(private readonly layout: Layout) {
    this.#syntax = LAYOUT_SYNTAX[layout.language];
    this.#zero = layout.styles.includes('dynamic-index') ? 'zero + ' : '';
  }

  structName(members: readonly Member[], given?: string): string {
    const key = JSON.stringify(members);
    if (!this.#structs.has(key)) {
      // Its members' structs are declared, and so numbered, first.
      const text = this.#syntax.struct('\0', members, this);
      const name = given ?? `S${this.#structs.size}`;
      this.#structs.set(key, { name, text: text.replace('\0', name) });
    }
    return required(this.#structs.get(key), 'a struct').name;
  }

  #component(leaf: Leaf, index: number): string {
    return this.#zero && leaf.type.width > 1 ? `[${this.#zero}${index}]` : componentOf(leaf, index);
  }

  #isWhole({ type }: Leaf): boolean {
    return this.layout.styles.includes('whole-vectors') && type.width > 1;
  }

  #read(root: string, leaf: Leaf): void {
    let value = root + stepsOf(leaf, this.#zero);
    if (this.#isWhole(leaf)) {
      const name = `v${this.#seen}`;
      this.#body.push(this.#syntax.local(this.#syntax.typed(leaf.type, name, this), value));
      value = name;
    }
    for (const index of leaf.offsets.keys()) {
      const scalar = value + this.#component(leaf, index);
      const float = leaf.type.scalar === 'f32' ? scalar : this.#syntax.asFloat(scalar, leaf.type);
      this.#body.push(`seen[${this.#seen++}] = ${float};`);
    }
  }

  /** An integer gets the bits of the float, so that the whole buffer can be read as floats. */
  #store(root: string, leaf: Leaf): void {
    const { type, offsets } = leaf;
    const place = root + stepsOf(leaf, this.#zero);
    const values = offsets.map((offset) => {
      const float = FIRST_WRITTEN + offset / WORD;
      const bits = new Uint32Array(Float32Array.of(float).buffer)[0];
      return type.scalar === 'f32' ? `${float}.0` : `${bits}${type.scalar === 'u32' ? 'u' : ''}`;
    });
    if (this.#isWhole(leaf)) this.#body.push(`${place} = ${this.#syntax.vector(type)}(${values.join(', ')});`);
    else this.#body.push(...values.map((value, index) => `${place}${this.#component(leaf, index)} = ${value};`));
  }

  #member({ type, unsized }: Member, index: number, leaves: readonly Leaf[]): void {
    const { layout } = this;
    const syntax = this.#syntax;
    const [given = '', written = ''] = (['given', 'written'] as const).map(
      (block) => syntax.prefix(block, layout) + memberName(index),
    );
    const isCopied = layout.styles.includes('copies') && !unsized;
    const [from, to] = isCopied ? [`from${index}`, `to${index}`] : [given, written];
    if (isCopied) this.#body.push(syntax.local(syntax.typed(type, from, this), given));
    for (const leaf of leaves) this.#read(from, leaf);
    if (unsized) this.#body.push(`seen[${this.#seen++}] = ${syntax.lengthOf?.(given)};`);
    if (layout.space !== 'storage-buffer') return;
    if (isCopied) this.#body.push(syntax.local(syntax.typed(type, to, this)));
    for (const leaf of leaves) this.#store(to, leaf);
    if (isCopied) this.#body.push(`${written} = ${to};`);
  }

  write(): string {
    const { layout } = this;
    const buffers = this.#syntax.buffers(layout, this);
    const leaves = groupBy(leavesOf(layout), ({ member }) => member);
    for (const [index, member] of layout.members.entries()) this.#member(member, index, leaves.get(index) ?? []);
    return [
      ...this.#syntax.preamble(layout),
      ...Array.from(this.#structs.values(), ({ text }) => text),
      ...buffers,
      ...this.#syntax.head(this.#zero !== ''),
      ...this.#body.map((line) => `  ${line}`),
      '}\n',
    ].join('\n');
  }
}

export function writeLayout(layout: Layout): { file: string; text: string } {
  return { file: LAYOUT_SYNTAX[layout.language].file, text: new LayoutWriter(layout).write() };
}
