// Lines a reader's records up with its writer's. Nothing is wrapped: the bytes stay in their buffer, and the types
// change. A struct that only the record uses gains padding where it stands; any other gets a twin (record-types.ts).
//
//   struct Point { float2 near; float2 far; };      struct Point { float2 near; char pad_1[8]; float2 far; };
import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { RecordPlan } from '../../interface/plan.js';
import { structsIn } from './analyse.js';
import { refuse } from './editor.js';
import type { Entry } from './entry.js';
import { MentionIndex } from './mentions.js';
import { recordShape, type Shape, type StructShape } from './record-shape.js';
import { padder, RecordTypes } from './record-types.js';
import type { Attribute, Declarator, Range, StructSyntax } from './syntax.js';
import type { Writer } from './writer.js';

/** One place in a record where a struct must change. */
interface Use {
  readonly shape: StructShape;
  /** The member or the parameter that holds it. */
  readonly declarator: Declarator;
  readonly parent?: StructShape;
}

function usesIn(shape: Shape, declarator: Declarator, parent?: StructShape): Use[] {
  if (shape.kind === 'array') return usesIn(shape.element, declarator, parent);
  if (shape.kind !== 'struct') return [];
  return [
    { shape, declarator, parent },
    ...shape.members.flatMap((member) => usesIn(member.shape, member.field.syntax, shape)),
  ];
}

/** Equal for shapes of one type that are laid out alike. */
function signature(shape: Shape, base: number): string {
  const inside =
    shape.kind === 'struct'
      ? shape.members.map((member) => member.field.syntax.name + signature(member.shape, shape.start))
      : shape.kind === 'array' && signature(shape.element, shape.start);
  return `(${shape.kind} ${shape.start - base} ${shape.size} ${inside})`;
}

const setsLayout = ({ name }: Attribute): boolean => name === 'alignas' || name === 'aligned' || name === 'packed';

class RecordEditor {
  readonly #writer: Writer;
  readonly #uses: Map<StructSyntax, Use[]>;
  readonly #mentions: MentionIndex;
  /** Structs whose layout something outside the records depends on. */
  readonly #stored: Set<StructSyntax>;
  readonly #edited = new Map<StructSyntax, boolean>();

  constructor(writer: Writer, uses: readonly Use[]) {
    const { unit, entries } = writer.analysis;
    this.#writer = writer;
    this.#uses = groupBy(uses, ({ shape }) => shape.type.syntax);
    this.#mentions = new MentionIndex(unit);
    const planned = new Set(uses.map(({ declarator }) => declarator));
    const others = entries.flatMap(({ parameters, result }) => [
      result,
      ...parameters.filter(({ syntax }) => !planned.has(syntax)).map(({ type }) => type),
    ]);
    this.#stored = new Set([...structsIn(others, true)].map(({ syntax }) => syntax));
  }

  isEdited = (shape: StructShape): boolean => {
    const { syntax } = shape.type;
    if (!this.#edited.has(syntax)) this.#edited.set(syntax, this.#decide(shape));
    return this.#edited.get(syntax) === true;
  };

  editAll(spaces: readonly string[]): void {
    for (const [use] of this.#uses.values()) if (use && this.isEdited(use.shape)) this.#edit(use.shape, spaces);
  }

  #decide({ type }: StructShape): boolean {
    const { syntax } = type;
    const uses = this.#uses.get(syntax) ?? [];
    const { declarators, pointer, value, positional } = this.#mentions.of(syntax);
    const own = new Set(uses.map(({ declarator }) => declarator));
    const editable =
      !type.environment.templated &&
      syntax.name !== '' &&
      syntax.scope.types.size === 0 &&
      syntax.members.every((member) => member.specifier.kind === 'name' && !member.initializer) &&
      uses.every(({ parent }) => !parent || this.isEdited(parent));
    const shared =
      this.#stored.has(syntax) ||
      declarators.some((declarator) => !own.has(declarator)) ||
      new Set(uses.map(({ shape }) => signature(shape, shape.start))).size > 1;
    const nestedValue = value !== undefined && uses.some(({ parent }) => parent);
    if (editable && !shared && !positional && (pointer || !nestedValue)) return true;
    if (!pointer) return false;
    const why = editable
      ? 'is also used as plain data, so it keeps its layout'
      : 'cannot take a new layout where it stands';
    return refuse(
      `cannot line the record up: \`${type.name}\` ${why}, yet code points into a buffer by that name`,
      pointer,
    );
  }

  /** A member's declaration, to its `;`. */
  #statement({ range }: Declarator): Range {
    let to = range.to;
    while (this.#writer.editor.token(to).text !== ';') to++;
    return { from: range.from, to: to + 1 };
  }

  #edit(shape: StructShape, spaces: readonly string[]): void {
    const { editor } = this.#writer;
    const { syntax, fields, name } = shape.type;
    const what = `the struct \`${name}\``;
    const types = new RecordTypes(this.#writer, spaces, syntax.span, this.isEdited);
    const kept = new Set(shape.members.map(({ field }) => field.syntax));
    const inOrder = fields.filter((field) => kept.has(field.syntax));
    const alone = new Set(syntax.members.map(({ range }) => range.from)).size === syntax.members.length;
    editor.removeAttributes(syntax.attributes, setsLayout, what);
    if (alone && shape.members.every(({ field }, index) => field === inOrder[index])) {
      for (const member of syntax.members) if (!kept.has(member)) editor.remove(this.#statement(member), what);
      this.#editMembers(shape, types, what);
    } else {
      const { from } = required(syntax.members[0], 'a member').range;
      for (const member of syntax.members) editor.remove(this.#statement(member), what);
      editor.insertBefore(from, types.members(shape).join(editor.lineBreak(from)), what);
    }
    if (types.definitions.length > 0)
      editor.insertBefore(editor.statementStart(syntax.range.from), types.definitions.join(''), what);
  }

  /** The members stay in their order, so each keeps its text and its comments. */
  #editMembers({ members, start, size }: StructShape, types: RecordTypes, what: string): void {
    const { editor } = this.#writer;
    const pad = padder(members.map(({ field }) => field.syntax.name));
    let end = start;
    members.forEach(({ field: { syntax }, shape }, index) => {
      const statement = this.#statement(syntax);
      const lineBreak = editor.lineBreak(statement.from);
      for (const gap of pad(end, shape.start)) editor.insertBefore(statement.from, gap + lineBreak, what);
      if (types.keepsType(shape)) editor.removeAttributes(syntax.attributes, setsLayout, what);
      else editor.replace(syntax.range, types.declare(shape, syntax.name), what);
      end = shape.start + shape.size;
      if (index < members.length - 1) return;
      for (const gap of pad(end, start + size)) editor.insertAfterLine(statement.to - 1, lineBreak + gap, what);
    });
  }
}

/** Returns the new struct of each parameter whose own could not be changed. */
export function lineUpRecords(
  writer: Writer,
  plans: readonly (readonly [Entry, RecordPlan])[],
): Map<Declarator, string> {
  const retyped = new Map<Declarator, string>();
  const records = plans.flatMap(([entry, plan]) => {
    const { syntax: parameter, type } = writer.origin(plan.record.variable);
    const shape = type.kind === 'struct' ? recordShape(type, plan) : undefined;
    return shape?.kind === 'struct' ? [{ entry, parameter, shape }] : [];
  });
  if (records.length === 0) return retyped;
  const structs = new RecordEditor(
    writer,
    records.flatMap(({ shape, parameter }) => usesIn(shape, parameter)),
  );
  const spaces = [
    ...new Set(records.map(({ parameter }) => (parameter.qualifiers.has('constant') ? 'constant' : 'device'))),
    'thread',
  ];
  structs.editAll(spaces);
  for (const { entry, parameter, shape } of records) {
    if (structs.isEdited(shape)) continue;
    const what = `the parameter \`${parameter.name}\``;
    if (entry.syntax.instance || parameter.indirection !== '*' || !entry.syntax.parameters.includes(parameter)) {
      refuse(
        `cannot give ${what} a record type of its own: its pointer is not written in the entry point`,
        parameter.span,
      );
    }
    const types = new RecordTypes(writer, spaces, parameter.span, structs.isEdited);
    const name = types.declare(shape, '');
    writer.editor.insertBefore(entry.syntax.range.from, types.definitions.join(''), what);
    writer.editor.replace(parameter.specifierRange, name, what);
    retyped.set(parameter, name);
  }
  return retyped;
}
