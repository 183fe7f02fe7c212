// Where a module's variables and members are declared in the text that it was built from.
import { groupBy } from '../../base/collections.js';
import { splitSemantic } from '../../interface/module.js';
import type { SourceText, Span } from '../../interface/source.js';
import { type Declared, findDeclarations } from './declarations.js';
import { Decoration, Op, StorageClass } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvEntryPoint, SpirvModule } from './module.js';

export interface Places {
  entryPoint(entry: SpirvEntryPoint): Span | undefined;
  /** `struct` is the variable's type inside any arrays. */
  variable(entry: SpirvEntryPoint, variable: Id, struct: Id): Span | undefined;
  /** What HLSL or Slang writes after the colon. */
  semantic(entry: SpirvEntryPoint, variable: Id): string | undefined;
  struct(struct: Id): Span | undefined;
  member(struct: Id, index: number): Span | undefined;
  /** Whether a variable's place in the text, rather than in the module, gives the order of declaration. */
  readonly ordersVariables: boolean;
}

const NOWHERE: Places = {
  entryPoint: () => undefined,
  variable: () => undefined,
  semantic: () => undefined,
  struct: () => undefined,
  member: () => undefined,
  ordersVariables: false,
};

/** The assembler renumbers ids but keeps the order, so the nth instruction of a kind in the text is the module's nth. */
function assemblyPlaces(module: SpirvModule, source: SourceText): Places {
  const tokens = [...source.text.matchAll(/;.*|"(?:\\[\s\S]|[^"\\])*"?|[^\s;"]+/g)].filter(([text]) => text[0] !== ';');
  const spanAt = (at: number | undefined): Span | undefined => {
    const token = at === undefined ? undefined : tokens[at];
    return token && { source, start: token.index, end: token.index + token[0].length };
  };
  const byText = groupBy(tokens.keys(), (at) => tokens[at]?.[0]);
  const isGlobal = (at: number): boolean => tokens[at + 2]?.[0] !== 'Function';
  const opcodeAt = new Map<Id, number>();
  for (const [op, found] of [
    [Op.Variable, byText.get('OpVariable')?.filter(isGlobal)],
    [Op.TypeStruct, byText.get('OpTypeStruct')],
  ] as const) {
    const globals = [...module.globals.values()].filter((each) => each.op === op);
    // The counts differ once an optimizer has been over the module.
    if (found?.length === globals.length)
      for (const [nth, { id }] of globals.entries()) opcodeAt.set(id, found[nth] ?? 0);
  }
  const near = (id: Id, distance: number): Span | undefined => {
    const at = opcodeAt.get(id);
    return at === undefined ? undefined : spanAt(at + distance);
  };
  const entryAt = new Map(module.entryPoints.map((entry, nth) => [entry, byText.get('OpEntryPoint')?.[nth]]));
  return {
    entryPoint: (entry) => spanAt(entryAt.get(entry)),
    variable: (_, variable) => near(variable, -2),
    semantic: () => undefined,
    struct: (struct) => near(struct, -2),
    member: (struct, index) => near(struct, 1 + index),
    ordersVariables: false,
  };
}

/** What glslang and Slang call an entry point's result. */
const RESULT = /^(@entryPointOutput|entryPointParam_)/;

/** A resource has no direction. */
const DIRECTIONS: Readonly<Record<number, string>> = { [StorageClass.Input]: 'in', [StorageClass.Output]: 'out' };

function sourcePlaces(module: SpirvModule, source: SourceText): Places {
  const found = findDeclarations(source);
  const byName = (list: readonly Declared[]): Map<string, Declared[]> => groupBy(list, ({ name }) => name);
  const [variables, types, functions] = [byName(found.variables), byName(found.types), byName(found.functions)];
  const membersByName = new Map(found.types.map((type) => [type, byName(type.members)]));
  const memberOf = (type: Declared | undefined, name: string): Declared | undefined =>
    type && membersByName.get(type)?.get(name)?.[0];
  const functionOf = (entry: SpirvEntryPoint): Declared | undefined =>
    (functions.get(module.names.get(entry.function)) ?? functions.get(entry.name))?.[0];

  /** A stage's input and output blocks may have one name, and so may the branches of an `#if`. */
  function best(candidates: readonly Declared[] = [], variable: Id): Declared | undefined {
    const direction = DIRECTIONS[module.pointerOf(variable).storage];
    const location = module.decorations.value(variable, Decoration.Location);
    const facing = candidates.filter((each) => each.direction === direction);
    return facing.find((each) => each.location === location) ?? facing[0];
  }

  /** HLSL compilers flatten a parameter into variables that are named by their paths: `input.cells[1].code`. */
  function alongPath(entry: SpirvEntryPoint, path: string, orNearest = true): Declared | undefined {
    const [head = '', ...rest] = path.split('.').map((name) => name.replace(/\[.*/, ''));
    const owner = functionOf(entry);
    let reached = RESULT.test(head) ? owner : owner?.members.find(({ name }) => name === head);
    for (const name of rest) {
      const member = reached && memberOf(types.get(reached.typeName)?.[0], name);
      if (member || !orNearest) reached = member;
    }
    return reached;
  }

  const hasGlobalIo = [...found.variables, ...found.types].some(({ direction }) => direction !== undefined);
  const blocks = new Map<Id, Declared>();
  const typeOf = (struct: Id): Declared | undefined => blocks.get(struct) ?? types.get(module.names.get(struct))?.[0];
  return {
    entryPoint: (entry) => functionOf(entry)?.span,
    variable(entry, variable, struct) {
      const name = module.names.get(variable);
      const block = best(types.get(module.names.get(struct)), variable);
      if (block) blocks.set(struct, block);
      return (best(variables.get(name), variable) ?? block ?? alongPath(entry, name))?.span;
    },
    semantic(entry, variable) {
      const path = module.names.get(variable);
      const semantic = alongPath(entry, path, false)?.semantic;
      const element = /\[(\d+)\]$/.exec(path)?.[1];
      if (semantic === undefined || element === undefined) return semantic;
      const [name, index] = splitSemantic(semantic);
      return `${name}${index + Number(element)}`;
    },
    struct: (struct) => typeOf(struct)?.span,
    member: (struct, index) => memberOf(typeOf(struct), module.names.get(struct, index))?.span,
    // GLSL declares its IO outside the function, and glslang writes variables in the order of their first use.
    ordersVariables: hasGlobalIo,
  };
}

export function placesIn(module: SpirvModule, source: SourceText | undefined, preprocessed?: string): Places {
  if (!source) return NOWHERE;
  const places = (/^[ \t]*OpMemoryModel\s/m.test(source.text) ? assemblyPlaces : sourcePlaces)(module, source);
  if (preprocessed === undefined || preprocessed === source.text) return places;
  return { ...places, semantic: sourcePlaces(module, { file: source.file, text: preprocessed }).semantic };
}
