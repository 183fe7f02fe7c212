// The old entry point becomes a plain function, and a new one of its name calls it:
//
//   fragment Targets fs(Nested in [[stage_in]], sampler s [[sampler(0)]]) {...}
//
//   static Targets fs_inner(Nested in, sampler s) {...}
//   struct fs_in {...};  struct fs_out {...};
//   fragment fs_out fs(fs_in inputs [[stage_in]], sampler s [[sampler(0)]]) { copy in; call; copy out; }
import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { Variable } from '../../interface/module.js';
import type { EntryPlan, Slot } from '../../interface/plan.js';
import { createNamer, type Namer } from '../text/names.js';
import { accessPath, leafOf, positionSlot } from '../text/wrap.js';
import { refuse } from './editor.js';
import { type Entry, inputRole, outputRole } from './entry.js';
import { FlatSide, memberName } from './flat.js';
import { isClass } from './model.js';
import type { Declarator, EntrySyntax } from './syntax.js';
import { braced, type Writer } from './writer.js';

/** Built-ins that a fragment function's `stage_in` struct may share with the stage before, and no parameter may be. */
const MEMBERS_ONLY = new Set(['point_size', 'primitive_culled']);

/** The parts of the new function, as they are gathered. */
interface Draft {
  readonly structs: string[];
  readonly parameters: string[];
  readonly statements: string[];
  readonly arguments: string[];
  readonly local: Namer;
  /** The expression for a position that comes from an attribute. */
  givenPosition?: string;
}

function checkWrappable({ editor, analysis }: Writer, { syntax }: Entry): void {
  const fail = (reason: string, at: number): never =>
    refuse(`cannot wrap \`${syntax.name}\`: ${reason}`, editor.token(at));
  if (syntax.instance) fail('it is a template', syntax.result.nameAt);
  if (analysis.unit.prototypes.has(syntax.qualifiedName))
    fail('it is also declared with no body', syntax.result.nameAt);
  for (let at = syntax.body.from; at < syntax.body.to; at++) {
    if (editor.token(at).text !== 'threadgroup') continue;
    let end = at;
    while (end < syntax.body.to && !/^[*&;=[({]$/.test(editor.token(end).text)) end++;
    if (!/^[*&(]$/.test(editor.token(end).text)) fail('only an entry point may declare `threadgroup` variables', at);
    at = end;
  }
}

function demote({ editor }: Writer, syntax: EntrySyntax, inner: string): void {
  const what = `the entry point \`${syntax.name}\``;
  const { nameAt, specifierRange } = syntax.result;
  editor.removeAttributes(syntax.attributes, () => true, what);
  let linkage = 'static ';
  for (let at = syntax.range.from; at < nameAt; at++) {
    const { text } = editor.token(at);
    if (text === 'static') linkage = '';
    const listed = syntax.attributes.some(({ list }) => list.from <= at && at < list.to);
    const inType = specifierRange.from <= at && at < specifierRange.to;
    if (text === syntax.keyword && !listed && !inType) editor.remove({ from: at, to: at + 1 }, what);
  }
  let first = syntax.range.from;
  while (editor.isRemoved(first)) first++;
  editor.insertBefore(first, linkage, what);
  editor.replace({ from: nameAt, to: nameAt + 1 }, inner, what);
  for (const { attributes } of syntax.parameters) editor.removeAttributes(attributes, () => true, what);
}

function passThrough(writer: Writer, parameter: Declarator, draft: Draft, retyped?: string): void {
  const { range, specifierRange, attributes } = parameter;
  // A new name goes before the attributes, which would otherwise belong to the type.
  const listed = attributes.find(({ list }) => list.from >= specifierRange.to)?.list.from;
  const nameAt = parameter.name ? parameter.nameAt : Math.min(parameter.nameAt, listed ?? range.to);
  const text = (from: number, to: number): string => writer.editor.text({ from, to });
  const name = parameter.name || draft.local('unnamed');
  const head = retyped
    ? `${text(range.from, specifierRange.from)} ${retyped}${text(specifierRange.to, nameAt)}`.trim()
    : text(range.from, nameAt);
  draft.parameters.push(`${head} ${name} ${text(parameter.name ? nameAt + 1 : nameAt, range.to)}`.trim());
  draft.arguments.push(name);
}

/** Returns what adds one old input to the draft. Built-ins become parameters, and all else one `stage_in` struct. */
function flatInputs(
  writer: Writer,
  { entryPoint, syntax }: Entry,
  { inputs: { slots }, positionAttribute }: EntryPlan,
  draft: Draft,
): (input: Variable) => void {
  const side = new FlatSide(writer, inputRole(entryPoint.stage), syntax.result.span);
  const isMember = ({ attributes: { builtIn } }: Slot): boolean => builtIn === undefined || MEMBERS_ONLY.has(builtIn);
  const members = slots.filter(isMember);
  const byVariable = groupBy(slots, (slot) => leafOf(slot).variable);
  const inputs = draft.local('inputs');
  const added: string[] = [];
  if (positionAttribute !== undefined) {
    const member = createNamer(new Set(members.map(memberName)))('given_position');
    added.push(`metal::float4 ${member} [[attribute(${positionAttribute})]]`);
    draft.givenPosition = `${inputs}.${member}`;
  }
  if (members.length + added.length > 0) {
    const name = writer.global(`${syntax.name}_in`);
    draft.structs.push(side.struct(name, members, added));
    draft.parameters.push(`${name} ${inputs} [[stage_in]]`);
  }
  return (input) => {
    const { syntax: parameter, type } = writer.origin(input);
    const name = parameter.name || draft.local('unnamed');
    const own = byVariable.get(input) ?? [];
    draft.arguments.push(name);
    const [only] = own;
    if (only && type.kind === 'vector' && !isMember(only) && only.width === type.width) {
      draft.parameters.push(side.declaration(only, name));
      return;
    }
    const hoisted = new Map(own.filter((slot) => !isMember(slot)).map((slot) => [slot, draft.local(slot.name)]));
    for (const [slot, local] of hoisted) draft.parameters.push(side.declaration(slot, local));
    const declaration =
      type.kind === 'struct' ? `${writer.specifier(parameter)} ${name}` : writer.declare(type, name, parameter.span);
    draft.statements.push(
      `${declaration} = {};`,
      ...side.copiesIn(own, {
        variable: () => name,
        slot: (slot) => hoisted.get(slot) ?? `${inputs}.${memberName(slot)}`,
      }),
    );
  };
}

/** Ends the draft's statements, and returns the new function's result type. */
function finish(
  writer: Writer,
  { entryPoint, syntax, result }: Entry,
  plan: EntryPlan,
  call: string,
  draft: Draft,
): string {
  const declared = writer.specifier(syntax.result);
  const { statements, givenPosition } = draft;
  if (isClass(result, 'void') && !givenPosition) {
    statements.push(`${call};`);
    return declared;
  }
  const position = plan.flipY ? positionSlot(plan.outputs) : undefined;
  if (plan.outputs.action !== 'flatten' && !position) {
    statements.push(`return ${call};`);
    return declared;
  }
  const value = draft.local('result');
  // `auto`, since a parameter may hide the name of the type.
  statements.push(isClass(result, 'void') ? `${call};` : `auto ${value} = ${call};`);
  if (position) {
    const y = `${accessPath(value, leafOf(position))}.y`;
    statements.push(`${y} = -${y};`);
  }
  if (plan.outputs.action !== 'flatten') {
    statements.push(`return ${value};`);
    return declared;
  }
  const side = new FlatSide(writer, outputRole(entryPoint.stage), syntax.result.span);
  const [name, outputs] = [writer.global(`${syntax.name}_out`), draft.local('outputs')];
  const unique = createNamer(new Set(plan.outputs.slots.map(memberName)));
  const added = [
    ...(givenPosition ? [['metal::float4', 'position', givenPosition] as const] : []),
    ...(plan.addsPointSize ? [['float', 'point_size', '1.0f'] as const] : []),
  ].map(([type, builtIn, from]) => ({ type, builtIn, from, member: unique(builtIn) }));
  const declarations = added.map(({ type, member, builtIn }) => `${type} ${member} [[${builtIn}]]`);
  draft.structs.push(side.struct(name, plan.outputs.slots, declarations));
  statements.push(
    `${name} ${outputs} = {};`,
    ...side.copiesOut(plan.outputs.slots, { variable: () => value, slot: (slot) => `${outputs}.${memberName(slot)}` }),
    ...added.map(({ member, from }) => `${outputs}.${member} = ${from};`),
    `return ${outputs};`,
  );
  return name;
}

/** `retyped` has the new struct of each record parameter that was given one. */
export function wrapEntry(
  writer: Writer,
  entry: Entry,
  plan: EntryPlan,
  retyped: ReadonlyMap<Declarator, string>,
): void {
  const { syntax, entryPoint } = entry;
  const { editor } = writer;
  checkWrappable(writer, entry);
  const inner = writer.global(`${syntax.name}_inner`);
  demote(writer, syntax, inner);

  const draft: Draft = { structs: [], parameters: [], statements: [], arguments: [], local: createNamer(writer.words) };
  const flattened = plan.inputs.action === 'flatten';
  const inputs = new Map(flattened ? entryPoint.inputs.map((input) => [writer.origin(input).syntax, input]) : []);
  const addInput = flattened ? flatInputs(writer, entry, plan, draft) : undefined;
  for (const parameter of syntax.parameters) {
    const input = inputs.get(parameter);
    if (input) required(addInput, 'the flat inputs')(input);
    else passThrough(writer, parameter, draft, retyped.get(parameter));
  }
  const type = finish(writer, entry, plan, `${inner}(${draft.arguments.join(', ')})`, draft);

  const lists = new Set(syntax.attributes.map(({ list }) => editor.text(list)));
  const keyword = syntax.attributes.some(({ name }) => name === syntax.keyword) ? [] : [syntax.keyword];
  const head = [...lists, ...keyword, type, `${syntax.name}(${draft.parameters.join(', ')})`].join(' ');
  const added = [...draft.structs, `${head}\n${braced(draft.statements)}`];
  editor.insertAfterLine(syntax.range.to - 1, `\n\n${added.join('\n\n')}`, `the entry point \`${syntax.name}\``);
}
