// Compiles a job's MSL, once a shader, and specializes its entry points.

import type { ConstantValue, Draw, JobShader, ProgrammableStage, Stage } from '../../src/job/job.js';
import { halfBits, Rejected, required, Unsupported } from '../../src/job/runner.js';
import { CONSTANTS, type Constant } from './constants.js';
import type { Gpu } from './device.js';
import type { RenderStage } from './encoders.js';
import { type Id, MetalError } from './objc.js';

type Encoding = readonly [Constant<'MTLDataType'>, (value: number) => ArrayBufferView];

const ENCODINGS: Readonly<Partial<Record<ConstantValue['scalar'], Encoding>>> = {
  bool: ['Bool', (value) => Uint8Array.of(value)],
  i8: ['Char', (value) => Int8Array.of(value)],
  u8: ['UChar', (value) => Uint8Array.of(value)],
  i16: ['Short', (value) => Int16Array.of(value)],
  u16: ['UShort', (value) => Uint16Array.of(value)],
  f16: ['Half', (value) => Uint16Array.of(halfBits(value))],
  i32: ['Int', (value) => Int32Array.of(value)],
  u32: ['UInt', (value) => Uint32Array.of(value)],
  f32: ['Float', (value) => Float32Array.of(value)],
  i64: ['Long', (value) => BigInt64Array.of(BigInt(value))],
  u64: ['ULong', (value) => BigUint64Array.of(BigInt(value))],
};

/** A stage that a render pass runs, as Metal's kind of function. */
export interface RenderFunction extends ProgrammableStage {
  readonly type: RenderStage;
  readonly id: Id<'MTLFunction'>;
}

export class Functions {
  readonly #libraries = new Map<number, Id<'MTLLibrary'>>();

  constructor(
    readonly gpu: Gpu,
    readonly shaders: readonly JobShader[],
  ) {}

  /** Call it in a command's scope: the library is handed to the job's. */
  get({ shader, entryPoint, constants }: ProgrammableStage, type: Constant<'MTLFunctionType'>): Id<'MTLFunction'> {
    const values = this.gpu.runtime.create('MTLFunctionConstantValues');
    for (const { name, id, scalar, value } of constants) {
      const encoding = ENCODINGS[scalar];
      if (!encoding) throw new Unsupported(`Metal has no function constants of type ${scalar}, such as ${name}`);
      values.send(
        'setConstantValue:type:atIndex:',
        encoding[1](value),
        encoding[0],
        required(id, `the index of ${name}`),
      );
    }
    const found = this.#library(shader).send('newFunctionWithName:constantValues:error:', entryPoint, values);
    // Metal aborts on a function of the wrong type, rather than returning an error.
    if (found.send('functionType') !== CONSTANTS.MTLFunctionType[type]) {
      throw new Rejected(`${entryPoint} is not a ${type.toLowerCase()} function`);
    }
    return found;
  }

  /** Those of the draw's stages that `types` lists. A draw that is not rasterized has no fragment function. */
  ofDraw({ stages, rasterizerDiscard }: Draw, types: Partial<Record<Stage, RenderStage>>): RenderFunction[] {
    return stages.flatMap((each) => {
      const type = each.stage === 'fragment' && !rasterizerDiscard ? 'Fragment' : types[each.stage];
      return type ? [{ ...each, type, id: this.get(each, type) }] : [];
    });
  }

  #library(index: number): Id<'MTLLibrary'> {
    const library = this.#libraries.get(index) ?? this.#compile(required(this.shaders[index], `shader ${index}`));
    this.#libraries.set(index, library);
    return library;
  }

  #compile({ label, code, translated }: JobShader): Id<'MTLLibrary'> {
    if (typeof code !== 'string') throw new Unsupported(`Metal takes MSL, and ${label} is SPIR-V`);
    const { runtime, device, languageVersion, report } = this.gpu;
    const options = runtime.create('MTLCompileOptions');
    options.send('setLanguageVersion:', languageVersion);
    options.send('setPreserveInvariance:', true);
    if (options.send('respondsToSelector:', 'setMathMode:')) {
      // From macOS 15 fast math is two options, and the mode alone leaves `sin`, `sqrt` and the like fast.
      options.send('setMathMode:', 'Safe');
      options.send('setMathFloatingPointFunctions:', 'Precise');
    } else {
      options.send('setFastMathEnabled:', false);
    }
    try {
      return runtime.keep(device.send('newLibraryWithSource:options:error:', code, options));
    } catch (error) {
      if (!(error instanceof Rejected)) throw error;
      if (translated) {
        // The shader is not at fault, so this must not meet its `rejected`. On the stand-in, the translator may not be.
        const Kind = report.device.kind === 'stand-in' ? Unsupported : MetalError;
        throw new Kind(`${label} has no MSL translation that compiles: ${error.message}`);
      }
      // Metal gives every source this one name.
      throw new Rejected(error.message.replaceAll('program_source', () => label));
    }
  }
}
