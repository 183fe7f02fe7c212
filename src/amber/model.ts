// What an AmberScript file declares, and the steps that it takes.
import type { ColorExpectation, PairExpectation, ValuesExpectation } from '../compare/expectation.js';
import type { ElementLayout } from '../compare/fields.js';
import type { ShaderSource } from '../compilers/source.js';
import type { Stage } from '../interface/module.js';
import type { Format } from '../job/formats.js';
import type { Color, DrawState, JobImage, JobSampler, Rectangle, Triple } from '../job/job.js';
import type { Blend, CompareFunction, DepthStencilState, PrimitiveState, StencilFace, Topology } from '../job/state.js';
import type { ScriptShader } from '../prepare/script.js';
import type { Tokens } from './tokens.js';
import type { DataType, StructType } from './types.js';

/** In Amber every buffer and image is bytes, and each pipeline says what they are to it. */
export interface AmberBuffer {
  readonly name: string;
  readonly line: number;
  readonly type: DataType;
  readonly layout: ElementLayout;
  /** Its first bytes; the rest are zero. */
  data?: Uint8Array;
  /** Elements. Being a pipeline's target or a copy's destination sets this and `size`. */
  count: number;
  size: Triple;
  dimension: JobImage['dimension'];
  mipLevels: number;
  samples: number;
}

export interface Shader {
  readonly name: string;
  /** Absent for `multi`. */
  readonly stage?: Stage;
  readonly source: ShaderSource;
}

export interface Attached extends Pick<ScriptShader, 'entryPoint' | 'constants' | 'optimizerPasses' | 'subgroup'> {
  readonly shader: Shader;
}

export interface BoundResource {
  readonly buffer?: AmberBuffer;
  readonly sampler?: JobSampler;
  readonly offset?: number;
  readonly size?: number;
  readonly dynamicOffset?: number;
  readonly baseMipLevel?: number;
}

export interface Bound {
  readonly line: number;
  readonly set: number;
  readonly binding: number;
  readonly as: 'buffer' | 'texel-buffer' | 'image' | 'sampler';
  readonly writable: boolean;
  readonly resources: readonly BoundResource[];
}

export interface Target {
  readonly buffer: AmberBuffer;
  readonly mipLevel: number;
}

export interface VertexData {
  readonly buffer: AmberBuffer;
  readonly format: Format;
  readonly stepMode: 'vertex' | 'instance';
  readonly offset: number;
  readonly stride: number;
}

/** A derived pipeline starts as a shallow copy, so members are replaced and never changed in place. */
export interface AmberPipeline {
  readonly name: string;
  readonly line: number;
  readonly kind: 'compute' | 'graphics';
  shaders: ReadonlyMap<Stage, Attached>;
  /** By set and binding. */
  bound: ReadonlyMap<string, Bound>;
  pushConstants?: AmberBuffer;
  /** By location. */
  colors: ReadonlyMap<number, Target>;
  depthStencil?: AmberBuffer;
  resolves: readonly AmberBuffer[];
  /** By location. */
  vertexData: ReadonlyMap<number, VertexData>;
  indexData?: AmberBuffer;
  size: readonly [number, number];
  viewport?: DrawState['viewport'];
  polygonMode?: PrimitiveState['polygonMode'];
  patchSize: number;
  depth: {
    readonly test: boolean;
    readonly write: boolean;
    readonly clamp: boolean;
    readonly compare: CompareFunction;
    readonly bias?: DepthStencilState['depthBias'];
  };
  stencil: { readonly test: boolean; readonly front: StencilFace; readonly back: StencilFace };
  blend?: Blend;
}

export type Range = Pick<DrawState, 'first' | 'count' | 'firstInstance' | 'instances'>;

export type Action =
  | { readonly kind: 'dispatch'; readonly pipeline: AmberPipeline; readonly groups: Triple }
  /** A rectangle is a strip of two triangles, and a grid a list of them. */
  | {
      readonly kind: 'draw-rect';
      readonly pipeline: AmberPipeline;
      readonly rect: Rectangle;
      readonly cells?: readonly [number, number];
    }
  | {
      readonly kind: 'draw-array';
      readonly pipeline: AmberPipeline;
      readonly topology: Topology;
      readonly indexed: boolean;
      readonly range: Range;
    }
  | { readonly kind: 'set-clear'; readonly pipeline: AmberPipeline; readonly values: Partial<ClearValues> }
  | { readonly kind: 'clear'; readonly pipeline: AmberPipeline }
  | { readonly kind: 'copy'; readonly from: AmberBuffer; readonly to: AmberBuffer }
  | ({ readonly kind: 'expect-values'; readonly buffer: AmberBuffer } & Pick<
      ValuesExpectation,
      'offset' | 'comparator' | 'values' | 'tolerance'
    >)
  | ({ readonly kind: 'expect-color'; readonly buffer: AmberBuffer; readonly rect: Rectangle } & Pick<
      ColorExpectation,
      'color' | 'tolerance'
    >)
  | ({ readonly kind: 'expect-pair'; readonly buffer: AmberBuffer; readonly other: AmberBuffer } & Pick<
      PairExpectation,
      'measure' | 'limit'
    >);

export type Step = Action & { readonly line: number };

export interface ClearValues {
  /** 0 to 255. */
  readonly color: Color;
  readonly depth: number;
  readonly stencil: number;
}

/** The things of one kind that have been declared so far. */
export class Names<Thing> {
  readonly #things = new Map<string, Thing>();
  readonly #tokens: Tokens;
  readonly #kind: string;

  constructor(tokens: Tokens, kind: string) {
    this.#tokens = tokens;
    this.#kind = kind;
  }

  /** Reads a name that is not yet taken. */
  fresh(): string {
    const name = this.#tokens.name(`a name for the ${this.#kind}`);
    return this.#things.has(name) ? this.#tokens.fail(`there is already a ${this.#kind} named ${name}`) : name;
  }

  /** Reads the name of one. */
  read(): Thing {
    const name = this.#tokens.name(`the name of a ${this.#kind}`);
    return this.#things.get(name) ?? this.#tokens.fail(`no ${this.#kind} named ${name} has been declared`);
  }

  add(name: string, thing: Thing): void {
    this.#things.set(name, thing);
  }

  find(name: string): Thing | undefined {
    return this.#things.get(name);
  }

  get all(): Thing[] {
    return [...this.#things.values()];
  }
}

export interface AmberFile {
  readonly tokens: Tokens;
  readonly structs: Names<StructType>;
  readonly buffers: Names<AmberBuffer>;
  readonly samplers: Names<JobSampler>;
  readonly shaders: Names<Shader>;
  readonly pipelines: Names<AmberPipeline>;
  /** By absolute path, as if they lay beside the file. */
  readonly virtualFiles: Map<string, string>;
  /** The paths that it reads. */
  readonly files: string[];
  readonly requirements: Set<string>;
  /** Repeats are unrolled. */
  readonly steps: Step[];
  /** Bytes of initial data so far. */
  allocated: number;
}
