// What a language supplies to the one skeleton that writes every stage.
import type { Stage, Variable } from '../../interface/module.js';
import type { Declaration, IoType, MatrixType, Scalar, StructType, VectorType } from '../../interface/types.js';
import type { Link, ShapePipeline } from '../pipeline.js';
import type { CodingStyle } from '../shape.js';

export interface StageContext {
  readonly stage: Stage;
  readonly from: Link;
  readonly to: Link;
  readonly pipeline: ShapePipeline;
  /** Whether the stage must give each vertex a position. */
  readonly positions: boolean;
  /** Whether it can tell its input vertices apart only by their positions, as after a tessellator. */
  readonly unordered: boolean;
}

export interface Parameter {
  readonly name: string;
  /** As a helper declares it, with no attribute. */
  readonly declaration: string;
}

/** The surroundings of one stage's body. The body calls the index of its vertex, or of its pixel, `v`. */
export interface Frame {
  readonly declarations: readonly string[];
  /** The last line is the function's head, less its brace. */
  readonly signature: readonly string[];
  /** An expression for `v`. A stage that has none writes all three vertices, in a loop. */
  readonly index?: string;
  /** What a helper must be given to read the inputs. */
  readonly parameters: readonly Parameter[];
  /** An input. A stage that takes a whole primitive is at its vertex `i`. */
  input(variable: Variable): string;
  /** The position of input vertex `i`. */
  readonly inputPosition?: string;
  /** Where outputs are gathered in a struct, called `result`: its type. */
  readonly result?: string;
  output(variable: Variable): string;
  readonly position: string;
  readonly opening?: readonly string[];
  /** Hands one vertex on. */
  readonly emit?: readonly string[];
  /** Whether the entry point returns `result`. */
  readonly returns?: boolean;
}

/** One source file in the making. */
export interface Syntax {
  readonly preamble: readonly string[];
  /** The structs that `spell` and `frame` have met, each after those that it holds. */
  readonly structs: Structs;
  vector(type: VectorType): string;
  /** `name` with its type, as in a parameter list. */
  typed(type: IoType | string, name: string, link?: Link): string;
  /** A statement that declares a local variable, given `typed`'s text. */
  local(typed: string, value?: string): string;
  /** A function's head. */
  head(result: string | undefined, name: string, parameters: readonly string[]): string;
  /** The one of three values at index `v`. */
  choose(values: readonly string[]): string;
  frame(context: StageContext): Frame;
}

export interface LanguageWriter {
  /** Of a file that holds these stages. */
  fileName(stages: readonly Stage[]): string;
  entryName(stage: Stage): string;
  open(styles: readonly CodingStyle[]): Syntax;
}

const LONGEST_LINE = 100;

/** On one line if that is short. */
export function braces(head: string, members: readonly string[], tail = ''): string[] {
  const line = `${head} { ${members.join(' ')} }${tail}`;
  return line.length <= LONGEST_LINE ? [line] : [`${head} {`, ...members.map((member) => `  ${member}`), `}${tail}`];
}

/** Structs that are spelled alike are one struct, which is how stages and members come to share them. */
export class Structs {
  readonly lines: string[] = [];
  readonly #names = new Map<string, string>();
  readonly #tail: string;

  constructor(tail: string) {
    this.#tail = tail;
  }

  name(members: readonly string[], wanted = `S${this.#names.size}`): string {
    const key = members.join('\n');
    const known = this.#names.get(key);
    if (known) return known;
    this.#names.set(key, wanted);
    this.lines.push(...braces(`struct ${wanted}`, members, this.#tail));
    return wanted;
  }
}

/** The type inside any arrays, and their lengths as C writes them after a name. */
export function cArray(type: IoType): { core: Exclude<IoType, { kind: 'array' }>; lengths: string } {
  if (type.kind !== 'array') return { core: type, lengths: '' };
  const { core, lengths } = cArray(type.element);
  return { core, lengths: `[${type.length}]${lengths}` };
}

export interface Spelling extends Pick<Syntax, 'structs' | 'vector'> {
  matrix(type: MatrixType): string;
  /** With its attributes, and the mark that ends it. */
  member(declaration: Declaration, link?: Link): string;
}

type Spell = (type: IoType | string, link?: Link) => string;

/** Names types, and declares the structs among them. An array is the template that WGSL and MSL share. */
export function speller({ structs, vector, matrix, member }: Spelling): Spell {
  return function spell(type, link): string {
    if (typeof type === 'string') return type;
    switch (type.kind) {
      case 'vector':
        return vector(type);
      case 'matrix':
        return matrix(type);
      case 'array':
        return `array<${spell(type.element, link)}, ${type.length}>`;
      case 'struct':
        return structs.name(type.members.map((each) => member(each, link)));
      case 'opaque':
        return type.name;
    }
  };
}

/** For a language whose arrays are all C's. */
export function cTyped(spelling: Spelling): Syntax['typed'] {
  const spell = speller(spelling);
  return (type, name, link) => {
    const { core, lengths } = typeof type === 'string' ? { core: type, lengths: '' } : cArray(type);
    return `${spell(core, link)} ${name}${lengths}`;
  };
}

const C_SCALARS: Readonly<Partial<Record<Scalar, string>>> = {
  f16: 'half',
  f32: 'float',
  f64: 'double',
  i32: 'int',
  u32: 'uint',
};

/** HLSL's and MSL's names, and GLSL's for scalars. */
export function cVector({ scalar, width }: VectorType): string {
  return `${C_SCALARS[scalar]}${width > 1 ? width : ''}`;
}

/** Indexing gives a column in MSL and a row in HLSL, so the model's columns are HLSL's rows. */
export const cMatrix = ({ columns, rows }: MatrixType): string => `float${columns}x${rows}`;

/** What GLSL, HLSL and MSL have from C. */
export const C_FAMILY: Pick<Syntax, 'local' | 'head' | 'choose'> = {
  local: (typed, value) => (value === undefined ? `${typed};` : `${typed} = ${value};`),
  head: (result, name, parameters) => `${result ?? 'void'} ${name}(${parameters.join(', ')})`,
  choose: ([first, second, third]) => `v == 0 ? ${first} : v == 1 ? ${second} : ${third}`,
};

export const words = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

const TITLES: Readonly<Partial<Record<Stage, string>>> = {
  compute: 'Kernel',
  'tessellation-control': 'Hull',
  'tessellation-evaluation': 'Domain',
};

export function titleOf(stage: Stage): string {
  return TITLES[stage] ?? stage.replace(/^./, (letter) => letter.toUpperCase());
}

export const entryName = (stage: Stage): string => `${titleOf(stage).toLowerCase()}Main`;

export function fileNamer(extension: string): LanguageWriter['fileName'] {
  return ([only, other]) => `${only && !other ? titleOf(only).toLowerCase() : 'shader'}.${extension}`;
}

const POSITION: Variable = {
  name: 'position',
  type: { kind: 'vector', scalar: 'f32', width: 4 },
  attributes: { builtIn: 'position' },
};

/** The member that holds the position, in the languages whose entry points pass structs, and the path to it. */
export function positionIn({ port }: Link): { member: Variable; path: string } {
  if (!port.nestedPosition) return { member: POSITION, path: POSITION.name };
  const type: StructType = { kind: 'struct', name: '', members: [POSITION] };
  return { member: { name: 'clip', type, attributes: {} }, path: `clip.${POSITION.name}` };
}
