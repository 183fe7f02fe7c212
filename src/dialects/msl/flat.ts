// The declarations of a new, flat interface, and the statements that fill or empty it.
import type { Leaf } from '../../interface/leaves.js';
import type { Variable } from '../../interface/module.js';
import type { SidePlan, Slot } from '../../interface/plan.js';
import type { Span } from '../../interface/source.js';
import { type Declaration, typeName } from '../../interface/types.js';
import { copiesIn, copiesOut, type Ends, leafOf } from '../text/wrap.js';
import { type AttributeUse, isBuiltIn, writeAttributes } from './attributes.js';
import { isReserved } from './declarator.js';
import { refuse } from './editor.js';
import { isClass } from './model.js';
import { type Attribute, attributeOf } from './syntax.js';
import { spell } from './tokens.js';
import type { MslType } from './types.js';
import { assignments, braced, type Writer } from './writer.js';

/** Attributes that the model leaves out, and that belong with the leaf wherever it goes. */
export const COMPANIONS: ReadonlySet<string> = new Set([
  'function_constant',
  'raster_order_group',
  'post_depth_coverage',
]);

/** A path of several names can spell a keyword, as `static.cast` does. Both stages avoid it in the same way. */
export function memberName({ name }: Slot): string {
  return isReserved(name) || /^(\w+_cast|static_assert|thread_local)$/.test(name) ? `${name}_` : name;
}

/** The slots of one side of one entry point. */
export class FlatSide {
  readonly #writer: Writer;
  readonly #role: AttributeUse;
  readonly #place: Span;

  constructor(writer: Writer, role: AttributeUse, place: Span) {
    this.#writer = writer;
    this.#role = role;
    this.#place = place;
  }

  declaration(slot: Slot, name = memberName(slot)): string {
    const leaf = leafOf(slot);
    this.#checkCopyable(leaf);
    const { builtIn } = slot.attributes;
    const written = this.#attributesOf(leaf);
    const own = written.findLast((attribute) => isBuiltIn(attribute) && attribute.name === builtIn);
    const attributes = [
      ...(builtIn === undefined ? [] : [own ? this.#writer.editor.text(own.range) : builtIn]),
      ...writeAttributes(slot.attributes, this.#role),
      ...written
        .filter((attribute) => COMPANIONS.has(attribute.name))
        .map(({ range }) => this.#writer.editor.text(range)),
    ];
    const list = attributes.length > 0 ? ` [[${attributes.join(', ')}]]` : '';
    if (leaf.type.kind === 'vector') return `${this.#writer.vector(slot)} ${name}${list}`;
    if (builtIn === 'imageblock_data') {
      const { type, syntax } = this.#writer.origin(leaf.declarations.at(-1) ?? leaf.variable);
      return `${this.#writer.declare(type, name, syntax.span)}${list}`;
    }
    if (leaf.type.kind === 'array' && leaf.type.element.kind === 'vector') {
      // After the brackets, the attributes would belong to the type.
      return `${this.#writer.vector(leaf.type.element)} ${name}${list} [${leaf.type.length}]`;
    }
    return this.#refuse(leaf, `its type, ${typeName(leaf.type)}, cannot pass between stages`);
  }

  /** `added` are members that no slot stands for. */
  struct(name: string, slots: readonly Slot[], added: readonly string[] = []): string {
    const members = [...slots.map((slot) => this.declaration(slot)), ...added];
    return `struct ${name}\n${braced(members.map((member) => `${member};`))};`;
  }

  copiesIn(slots: readonly Slot[], ends: Ends): string[] {
    return copiesIn(side(slots), ends).flatMap(({ slot, to, from }) => {
      const leaf = leafOf(slot);
      if (leaf.declarations.slice(1).some((member) => this.#writer.origin(member).syntax.qualifiers.has('const'))) {
        this.#refuse(leaf, 'it is `const`, so it cannot be copied in');
      }
      for (const declaration of leaf.declarations) {
        const core = this.#coreOf(declaration);
        if (core.kind === 'struct' && core.syntax.needsArguments)
          this.#refuse(leaf, `\`${core.name}\` has no default constructor, so it cannot be copied in`);
      }
      const type = this.#innermost(leaf);
      return this.#guarded(
        leaf,
        to,
        type.kind === 'vector' && type.enumeration ? `${type.enumeration}(${from})` : from,
      );
    });
  }

  copiesOut(slots: readonly Slot[], ends: Ends): string[] {
    return copiesOut(side(slots), ends, (type) => this.#writer.vector(type)).flatMap(({ slot, to, from }) => {
      const type = this.#innermost(leafOf(slot));
      const converts = type.kind === 'vector' && (type.enumeration || type.packed);
      return this.#guarded(leafOf(slot), to, converts ? `${this.#writer.vector(slot)}(${from})` : from);
    });
  }

  #innermost({ declarations, variable }: Leaf): MslType {
    return this.#coreOf(declarations.at(-1) ?? variable);
  }

  /** Its type, less any arrays. */
  #coreOf(declaration: Declaration): MslType {
    let { type } = this.#writer.origin(declaration);
    while (type.kind === 'array') type = type.element;
    return type;
  }

  /** A result's attributes are the function's, and a mesh's are those of its parameter. */
  #attributesOf({ declarations, variable }: Leaf): Attribute[] {
    const own = (declaration: Variable): boolean => declaration !== variable || (!!variable.name && !variable.arrayed);
    return declarations.filter(own).flatMap((declaration) => this.#writer.origin(declaration).syntax.attributes);
  }

  /** What a function constant leaves out must not be touched. */
  #guarded(leaf: Leaf, to: string, from: string): string[] {
    const condition = attributeOf({ attributes: this.#attributesOf(leaf) }, 'function_constant');
    return assignments(leaf, to, from).map((line) => (condition ? `if (${spell(condition.arguments)}) ${line}` : line));
  }

  #checkCopyable(leaf: Leaf): void {
    for (const declaration of leaf.declarations) {
      const type = this.#coreOf(declaration);
      if (isClass(type, 'interpolant')) this.#refuse(leaf, 'an `interpolant` cannot be copied');
      if (isClass(type, 'patch_control_point'))
        this.#refuse(leaf, 'a `patch_control_point` cannot be built by a shader');
      if (type.kind === 'struct' && type.syntax.hasPrivateMembers)
        this.#refuse(leaf, `\`${type.name}\` has private members`);
      if (this.#writer.analysis.model.undecided.has(declaration))
        this.#refuse(leaf, 'a function constant decides its index');
    }
    if (this.#attributesOf(leaf).filter(({ name }) => name === 'function_constant').length > 1) {
      this.#refuse(leaf, 'more than one function constant decides whether it exists');
    }
  }

  #refuse(leaf: Leaf, reason: string): never {
    return refuse(`cannot flatten \`${leaf.path}\`: ${reason}`, leaf.span ?? this.#place);
  }
}

function side(slots: readonly Slot[]): SidePlan {
  return { action: 'flatten', slots };
}
