// The body of every stage, in every language.
//
//   float error = 0.0;                                       each input is held against its own numbers;
//   error += distance(a0, vec2(3.0, 4.0) + 500.0 * v);
//   float drift = 500.0 * v + error;                         whatever is off spoils every output,
//   v0 = vec2(1.0, 2.0) + drift;                             and the fragment stage shows what it gets
//
// The inputs are subtracted and not compared, since an optimizer may take an undefined value to equal anything.
import { required } from '../../base/errors.js';
import type { Stage, Variable } from '../../interface/module.js';
import type { VectorType } from '../../interface/types.js';
import { CORNERS } from '../picture.js';
import { DRIFT, type Link, type ShapePipeline, type Value } from '../pipeline.js';
import { type CodingStyle, readsArrays, type ShapeLanguage, vector } from '../shape.js';
import { glsl } from './glsl.js';
import { hlsl, slang } from './hlsl.js';
import { msl } from './msl.js';
import { cArray, type Frame, type LanguageWriter, type StageContext, type Syntax } from './syntax.js';
import { wgsl } from './wgsl.js';

export const WRITERS: Readonly<Record<ShapeLanguage, LanguageWriter>> = { glsl, hlsl, slang, wgsl, msl };

const [FLOAT, INT, VEC4] = [vector('f32', 1), vector('i32', 1), vector('f32', 4)];

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const block = (head: string, lines: readonly string[]): string[] => [`${head} {`, ...indented(lines), '}'];
const mentions = (lines: readonly string[], name: string): boolean => new RegExp(`\\b${name}\\b`).test(lines.join());

class Body {
  readonly #syntax: Syntax;
  readonly #context: StageContext;
  readonly #frame: Frame;
  readonly #read: readonly Value[];
  /** The variable that holds the result of reading the inputs: `seen` in a fragment stage, else `error`. */
  readonly #relaysErrors: { readonly name: string; readonly type: VectorType } | undefined;

  constructor(syntax: Syntax, context: StageContext) {
    this.#syntax = syntax;
    this.#context = context;
    this.#frame = syntax.frame(context);
    this.#read = context.from.inputs.values.filter(({ ignored }) => !ignored);
    const relaysErrors = context.stage === 'fragment' ? { name: 'seen', type: VEC4 } : { name: 'error', type: FLOAT };
    this.#relaysErrors = this.#read.length > 0 ? relaysErrors : undefined;
  }

  #has(style: CodingStyle): boolean {
    return this.#context.pipeline.styles.includes(style);
  }

  #local(type: VectorType | string, name: string, value?: string): string {
    return this.#syntax.local(this.#syntax.typed(type, name), value);
  }

  #floats(numbers: readonly number[]): string {
    const list = numbers.map((number) => number.toFixed(1)).join(', ');
    return numbers.length === 1 ? list : `${this.#syntax.vector(vector('f32', numbers.length))}(${list})`;
  }

  #convert(value: string, from: VectorType['scalar'], to: VectorType): string {
    return from === to.scalar ? value : `${this.#syntax.vector(to)}(${value})`;
  }

  #driftOf(vertex: string): string {
    return `${DRIFT}.0 * ${this.#convert(vertex, 'i32', FLOAT)}`;
  }

  #loop(counter: string, lines: readonly string[]): string[] {
    return block(`for (${this.#local(INT, counter, '0')} ${counter} < 3; ${counter}++)`, lines);
  }

  /** A block has no type that a local variable could have. */
  #isCopied({ type }: Variable): boolean {
    const { core } = cArray(type);
    return this.#has('copies') && type.kind !== 'vector' && !(core.kind === 'struct' && core.block);
  }

  #access({ variable, steps }: Value, root: (variable: Variable) => string): string {
    // No index of a vertex or a pixel reaches 64, and no front end knows that.
    const zero = this.#has('dynamic-index') ? ' + v / 64' : '';
    const rest = steps.map(({ from, index }) =>
      from.kind === 'struct' ? `.${from.members[index]?.name}` : `[${index}${zero}]`,
    );
    return (this.#isCopied(variable) ? `own_${variable.name}` : root(variable)) + rest.join('');
  }

  #copiesOf(values: readonly Value[]): Variable[] {
    return [...new Set(values.map(({ variable }) => variable))].filter((variable) => this.#isCopied(variable));
  }

  #copy({ type, name }: Variable, link: Link, value?: string): string {
    return this.#syntax.local(this.#syntax.typed(type, `own_${name}`, link), value);
  }

  #input(value: Value): string {
    const { scalar, width } = value.type;
    return this.#convert(this.#access(value, this.#frame.input), scalar, vector('f32', width));
  }

  #look(): string[] {
    const shown = this.#read.map((value) => {
      const padding = ', 0.0'.repeat(4 - value.type.width);
      return padding ? `${this.#syntax.vector(VEC4)}(${this.#input(value)}${padding})` : this.#input(value);
    });
    const [first, ...others] = shown;
    return [this.#local(VEC4, 'seen', first), ...others.map((each, x) => `if (v == ${x + 1}) { seen = ${each}; }`)];
  }

  #check(): string[] {
    const { stage, unordered } = this.#context;
    const vertex = unordered ? `${this.#convert(`${this.#frame.inputPosition}.w`, 'f32', INT)} / 2` : 'i';
    const drift = this.#driftOf(readsArrays(stage) ? vertex : 'v');
    const lines = this.#read.map((value) => {
      const [actual, own] = [this.#input(value), this.#floats(value.numbers)];
      const expected = value.drifts ? `${own} + sent` : own;
      return `error += ${value.type.width === 1 ? `abs(${actual} - (${expected}))` : `distance(${actual}, ${expected})`};`;
    });
    return [this.#local(FLOAT, 'sent', drift), ...lines];
  }

  #reading(): string[] {
    if (!this.#relaysErrors) return [];
    const { stage, from } = this.#context;
    const copies = this.#copiesOf(this.#read).map((each) => this.#copy(each, from, this.#frame.input(each)));
    if (stage === 'fragment') return [...copies, ...this.#look()];
    const lines = [...copies, ...this.#check()];
    return [this.#local(FLOAT, 'error', '0.0'), ...(readsArrays(stage) ? this.#loop('i', lines) : lines)];
  }

  #writing(): string[] {
    const { stage, to, positions } = this.#context;
    const { result, output, position } = this.#frame;
    const { values } = to.outputs;
    const error = this.#relaysErrors?.name === 'error' ? ' + error' : '';
    const stores = values.map((value, index) => {
      const own = this.#floats(value.numbers) + (value.drifts ? ' + drift' : error);
      const shows = stage === 'fragment' && index === 0 && this.#relaysErrors;
      return `${this.#access(value, output)} = ${shows ? 'seen' : this.#convert(own, 'f32', value.type)};`;
    });
    const copies = this.#copiesOf(values);
    return [
      ...(result ? [this.#local(result, 'result')] : []),
      ...(positions ? [`${position} = ${this.#syntax.choose(CORNERS.map((corner) => this.#floats(corner)))};`] : []),
      ...(values.some(({ drifts }) => drifts) ? [this.#local(FLOAT, 'drift', this.#driftOf('v') + error)] : []),
      ...copies.map((each) => this.#copy(each, to)),
      ...stores,
      ...copies.map((each) => `${output(each)} = own_${each.name};`),
    ];
  }

  /** Moves the reading and the writing to functions of their own, and gives the calls. */
  #inHelpers(read: string[], write: string[]): { helpers: string[]; read: string[]; write: string[] } {
    const [syntax, relaysErrors, { parameters, result }] = [this.#syntax, this.#relaysErrors, this.#frame];
    const entry = WRITERS[this.#context.pipeline.language].entryName(this.#context.stage);
    const [gather, fill] = [`${entry}Gather`, `${entry}Fill`];
    const index = syntax.typed(INT, 'v');
    const taken = [index, ...parameters.map(({ declaration }) => declaration)];
    const given = ['v', ...parameters.map(({ name }) => name)].join(', ');
    const filler = syntax.head(
      result,
      fill,
      relaysErrors ? [index, syntax.typed(relaysErrors.type, relaysErrors.name)] : [index],
    );
    const call = `${fill}(v${relaysErrors ? `, ${relaysErrors.name}` : ''})`;
    return {
      helpers: [
        ...(relaysErrors
          ? block(syntax.head(syntax.vector(relaysErrors.type), gather, taken), [
              ...read,
              `return ${relaysErrors.name};`,
            ])
          : []),
        ...block(filler, result ? [...write, 'return result;'] : write),
      ],
      read: relaysErrors ? [this.#local(relaysErrors.type, relaysErrors.name, `${gather}(${given})`)] : [],
      write: [result ? this.#local(result, 'result', call) : `${call};`],
    };
  }

  /** Never reached, and it would spoil an output if it were. */
  #earlyReturn(leave: string): string[] {
    const { index, output, result } = this.#frame;
    const [value] = this.#context.to.outputs.values;
    if (!this.#has('early-return') || !value) return [];
    const target = output(value.variable) + value.path.slice(value.variable.name.length);
    const zero = this.#convert(this.#floats(value.numbers.map(() => 0)), 'f32', value.type);
    const last = index === undefined ? 'v == 2' : 'v >= 0';
    const spoil = index === undefined || (result && !this.#frame.returns) ? [] : [`${target} = ${zero};`];
    return [`if (${last}) { ${leave} }`, ...spoil];
  }

  lines(): string[] {
    const { declarations, signature, index, opening = [], emit = [], returns } = this.#frame;
    const plain = { helpers: [], read: this.#reading(), write: this.#writing() };
    const { helpers, read, write } = this.#has('helpers') ? this.#inHelpers(plain.read, plain.write) : plain;
    const leave = returns ? 'return result;' : 'return;';
    const vertex = [...read, ...write, ...emit, ...this.#earlyReturn(leave), ...(returns ? [leave] : [])];
    const counted = index !== undefined && mentions(vertex, 'v') ? [this.#local(INT, 'v', index)] : [];
    const body = [...opening, ...(index === undefined ? this.#loop('v', vertex) : [...counted, ...vertex])];
    const head = required(signature.at(-1), "a function's head");
    return [...declarations, ...helpers, ...signature.slice(0, -1), ...block(head, body)];
  }
}

function contextOf(pipeline: ShapePipeline, stage: Stage): StageContext {
  const index = pipeline.stages.indexOf(stage);
  const [from, to] = [required(pipeline.links[index], 'a link'), required(pipeline.links[index + 1], 'a link')];
  const positions = to.reader === 'fragment' || stage === 'tessellation-evaluation';
  const unordered = stage === 'geometry' && from.writer === 'tessellation-evaluation';
  return { stage, from, to, pipeline, positions, unordered };
}

export interface Source {
  readonly file: string;
  readonly text: string;
  readonly stages: readonly Stage[];
}

/** The files that hold some of a pipeline's stages. */
export function writeSources(pipeline: ShapePipeline, stages: readonly Stage[] = pipeline.stages): Source[] {
  const dialect = WRITERS[pipeline.language];
  const groups = pipeline.styles.includes('one-file') && stages.length > 0 ? [stages] : stages.map((stage) => [stage]);
  return groups.map((group) => {
    const syntax = dialect.open(pipeline.styles);
    const bodies = group.flatMap((stage) => new Body(syntax, contextOf(pipeline, stage)).lines());
    const text = `${[...syntax.preamble, ...syntax.structs.lines, ...bodies].join('\n')}\n`;
    return { file: dialect.fileName(group), text, stages: group };
  });
}
