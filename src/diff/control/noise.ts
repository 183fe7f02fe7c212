// Adds to each inexact result an error of about the size that Vulkan allows it ("Precision and Operation of SPIR-V
// Instructions"), and to each choice that a driver is left, such as a level of detail, another one.

import { range } from '../../base/collections.js';
import { type Builder, editBody } from '../../dialects/spirv/builder.js';
import { fixedIndex } from '../../dialects/spirv/constants.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { BuiltIn, Capability, Decoration, Dim, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { ImageOperand } from '../../dialects/spirv/image-operands.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { Random } from '../../sweep/random.js';
import { apply, cast, componentOf, extended, partCount, select, widthOf } from '../../translate/passes/code.js';
import { imageTypeOf, pathOf } from '../paths.js';
import {
  type ControlEditor,
  constant,
  converted,
  finish,
  isFloating,
  reissue,
  scalarIn,
  spread,
  test,
} from './editor.js';
import { MASK_INDEX, operandIndex, TEXEL_ACCESSES } from './images.js';
import { glslNumberOf } from './operations.js';
import { WORDS } from './settings.js';
import { uniformInstructions } from './uniformity.js';

interface Inexactness {
  readonly relative?: number;
  readonly absolute?: number;
  /** A value with few digits, such as 3 or 0.5, is taken to be exact. */
  readonly rounding?: boolean;
}

/** About 32 units in the last place: far above what drivers show, and far below the tolerance. */
const SMALL = 4e-6;
/** Two units in the last place of a 16-bit float, which relaxed precision allows too. */
const HALF = 2e-3;
const EXACT_LOW_BITS = 0x3ff;

const ROUNDED: Inexactness = { relative: SMALL, rounding: true };
const APPROXIMATE: Inexactness = { relative: 2 * SMALL };
const LOGARITHMIC: Inexactness = { relative: 2 * SMALL, absolute: 2 ** -21 };
const PERIODIC: Inexactness = { relative: 2 * SMALL, absolute: 2 ** -11 };
const INVERSE: Inexactness = { relative: 2 ** -11, absolute: 2 ** -13 };
const INTERPOLATED: Inexactness = { relative: 4 * SMALL, absolute: 2 * SMALL };
/** Texel coordinates have as few as four bits of fraction, and more often eight. */
const COORDINATE: Inexactness = { relative: SMALL, absolute: 5e-4 };
/** Vertices snap to a sixteenth of a pixel on some devices. */
const POSITION: Inexactness = { absolute: 8e-3 };
/** Vulkan lets a driver estimate the length of a derivative within a factor of the root of two, which is half a level. */
const LEVEL = 0.7;
/** For a cube, where drivers differ most, and where neighbouring fragments may have taken another branch. */
const ANY_LEVEL = 12;

/** Where terms can cancel, the error goes on the operands. */
type Rule = { readonly operands?: Inexactness; readonly result?: Inexactness };

const rules = (keys: readonly number[], rule: Rule): [number, Rule][] => keys.map((key) => [key, rule]);

const CORE = new Map([
  ...rules([Op.FAdd, Op.FSub, Op.FMul, Op.VectorTimesScalar, Op.MatrixTimesScalar, Op.OuterProduct], {
    result: ROUNDED,
  }),
  ...rules([Op.ConvertSToF, Op.ConvertUToF, Op.FConvert, Op.QuantizeToF16], { result: ROUNDED }),
  ...rules([Op.Dot, Op.VectorTimesMatrix, Op.MatrixTimesVector, Op.MatrixTimesMatrix], { operands: ROUNDED }),
  ...rules([Op.FDiv], { result: APPROXIMATE }),
  ...rules([Op.FMod, Op.FRem], { operands: APPROXIMATE }),
]);

const EXTENDED = new Map([
  ...rules([Glsl.Sin, Glsl.Cos], { operands: APPROXIMATE, result: PERIODIC }),
  ...rules([Glsl.Tan], { operands: PERIODIC, result: PERIODIC }),
  ...rules([Glsl.Asin, Glsl.Acos, Glsl.Atan, Glsl.Atan2], { result: INVERSE }),
  ...rules([Glsl.Sinh, Glsl.Cosh, Glsl.Tanh, Glsl.Asinh, Glsl.Acosh, Glsl.Atanh], {
    operands: APPROXIMATE,
    result: LOGARITHMIC,
  }),
  ...rules([Glsl.Pow, Glsl.Exp, Glsl.Exp2], { operands: APPROXIMATE, result: APPROXIMATE }),
  ...rules([Glsl.Log, Glsl.Log2], { result: LOGARITHMIC }),
  ...rules([Glsl.Sqrt, Glsl.InverseSqrt, Glsl.Length, Glsl.Distance, Glsl.Normalize, Glsl.Radians, Glsl.Degrees], {
    result: APPROXIMATE,
  }),
  ...rules([Glsl.Determinant, Glsl.MatrixInverse, Glsl.Cross, Glsl.Reflect, Glsl.Refract, Glsl.FaceForward], {
    operands: APPROXIMATE,
  }),
  ...rules([Glsl.FMix, Glsl.Fma, Glsl.SmoothStep], { operands: ROUNDED, result: ROUNDED }),
  ...rules([Glsl.PackSnorm4x8, Glsl.PackUnorm4x8, Glsl.PackSnorm2x16, Glsl.PackUnorm2x16], { operands: APPROXIMATE }),
  ...rules([Glsl.PackHalf2x16], { operands: { relative: HALF, rounding: true } }),
  ...rules([Glsl.UnpackSnorm2x16, Glsl.UnpackUnorm2x16, Glsl.UnpackSnorm4x8, Glsl.UnpackUnorm4x8], { result: ROUNDED }),
  ...rules([Glsl.InterpolateAtCentroid, Glsl.InterpolateAtSample, Glsl.InterpolateAtOffset], { result: INTERPOLATED }),
]);

const isPosition = (module: SpirvModule, pointer: Id): boolean => {
  const { root, indices } = pathOf(module, pointer);
  if (module.get(root).op !== Op.Variable) return false;
  const { pointee, storage } = module.pointerOf(root);
  const block = module.innermostElement(pointee);
  const member = indices[block === pointee ? 0 : 1];
  const builtIn =
    module.decorations.value(root, Decoration.BuiltIn) ??
    (member && module.decorations.value(block, Decoration.BuiltIn, fixedIndex(module, member)));
  return (
    storage === StorageClass.Output &&
    builtIn === BuiltIn.Position &&
    (member !== undefined || module.decorations.has(root, Decoration.BuiltIn))
  );
};

class Noise {
  readonly #random = new Random(0, 0);
  readonly #module: SpirvModule;

  constructor(
    private readonly editor: ControlEditor,
    private readonly uniform: ReadonlySet<Instruction>,
    private readonly isRasterized: boolean,
    private readonly acrossDevices: boolean,
  ) {
    this.#module = editor.module;
  }

  /** For each component, a half to one, of either sign. It is the same in every invocation. */
  #draw(code: Builder, type: Id): Id {
    const module = this.#module;
    const width = widthOf(module, type);
    const factors = range(width).map(() => module.uint(this.#random.between(0, 2 ** 31 - 1) * 2 + 1));
    const [factor = 0] =
      width === 1 ? factors : [module.intern(Op.ConstantComposite, factors, module.vectorType('u32', width))];
    const hash = apply(code, Op.IMul, spread(code, this.editor.setting(code, WORDS.noiseSeed), width), factor);
    const whole = module.typeOf(hash);
    const signAndFraction = apply(code, Op.BitwiseAnd, hash, constant(module, whole, 0x807fffff));
    const unit = cast(code, apply(code, Op.BitwiseOr, signAndFraction, constant(module, whole, 0x3f000000)), 'f32');
    const scaled = apply(code, Op.FMul, unit, spread(code, this.editor.setting(code, WORDS.noiseScale, 'f32'), width));
    return converted(code, scaled, componentOf(module, type));
  }

  #shift(code: Builder, value: Id, amount: Id): Id {
    return apply(code, Op.FAdd, value, apply(code, Op.FMul, amount, this.#draw(code, this.#module.typeOf(value))));
  }

  #size(code: Builder, value: Id): Id {
    return extended(code, Glsl.FAbs, this.#module.typeOf(value), [value]);
  }

  /** Anything but floats stays as it is. */
  #nudge(code: Builder, value: Id, error: Inexactness | undefined, relaxed = false): Id {
    const module = this.#module;
    const type = module.typeOf(value);
    if (error && module.type(type).kind === 'matrix') {
      return code.construct(
        type,
        range(partCount(module, type)).map((at) => this.#nudge(code, code.extract(value, [at]), error, relaxed)),
      );
    }
    const scalar = scalarIn(module, type);
    if (!error || !isFloating(scalar)) return value;
    const isCoarse = relaxed || scalar === 'f16';
    const { relative = 0, absolute = 0, rounding } = error;
    const scaled = apply(
      code,
      Op.FMul,
      this.#size(code, value),
      constant(module, type, isCoarse ? Math.max(HALF, relative) : relative),
    );
    const amount = apply(
      code,
      Op.FAdd,
      scaled,
      constant(module, type, isCoarse ? Math.min(16 * absolute, Math.max(absolute, 2 ** -7)) : absolute),
    );
    const moved = this.#shift(code, value, amount);
    if (!rounding || scalar !== 'f32' || isCoarse) return moved;
    const bits = cast(code, value, 'u32');
    const low = apply(code, Op.BitwiseAnd, bits, constant(module, module.typeOf(bits), EXACT_LOW_BITS));
    return select(code, test(code, Op.IEqual, low, 0), value, moved);
  }

  /** A coarse derivative may be that of either row or column of the quad, and a plain one may be coarse. */
  #derivative(code: Builder, old: Instruction): Id {
    const module = this.#module;
    const [value] = old.operands;
    module.capabilities.add(Capability.DerivativeControl);
    const isFine = old.op >= Op.DPdxFine && old.op <= Op.FwidthFine;
    const across = isFine
      ? module.zero(old.type)
      : this.#size(code, apply(code, Op.DPdyFine, apply(code, Op.DPdxFine, value)));
    const lost = apply(code, Op.FMul, this.#size(code, value), constant(module, old.type, 4 * SMALL));
    const amount = apply(
      code,
      Op.FAdd,
      apply(code, Op.FAdd, across, across),
      this.uniform.has(old) ? lost : constant(module, old.type, 1),
    );
    return this.#shift(code, reissue(code, old), amount);
  }

  /** A change to a level of detail. A vague one is mostly small, so that each level is tried, and at times huge. */
  #levels(code: Builder, isVague: boolean): Id {
    const module = this.#module;
    const sign = this.editor.setting(code, WORDS.noiseScale, 'f32');
    if (!isVague) return apply(code, Op.FMul, sign, module.float(LEVEL));
    const draw = this.#draw(code, module.vectorType('f32'));
    const square = apply(code, Op.FMul, draw, draw);
    const fifth = apply(code, Op.FMul, draw, apply(code, Op.FMul, square, square));
    return apply(code, Op.FMul, fifth, module.float(ANY_LEVEL));
  }

  #sample(code: Builder, old: Instruction, maskAt: number): Id {
    const module = this.#module;
    const operands = [...old.operands];
    const nudgeAt = (at: number | undefined, error: Inexactness): void => {
      if (at !== undefined) operands[at] = this.#nudge(code, operands[at] ?? 0, error);
    };
    nudgeAt(1, COORDINATE);
    if (maskAt === 3 && old.op !== Op.ImageGather) nudgeAt(2, APPROXIMATE);
    nudgeAt(operandIndex(old, ImageOperand.Lod), { absolute: 1 / 8 });
    const isVague = imageTypeOf(module, old.operands[0]).dim === Dim.Cube;
    const gradient = operandIndex(old, ImageOperand.Grad);
    for (const at of gradient ? [gradient, gradient + 1] : []) {
      const [own = 0, type] = [operands[at], module.typeOf(operands[at] ?? 0)];
      const factor = converted(
        code,
        extended(code, Glsl.Exp2, module.vectorType('f32'), [this.#levels(code, isVague)]),
        componentOf(module, type),
      );
      operands[at] = apply(code, Op.FMul, own, spread(code, factor, widthOf(module, type)));
    }
    if ((old.op - Op.ImageSampleImplicitLod) % 2 === 0 && old.op <= Op.ImageSampleProjDrefImplicitLod) {
      if (this.acrossDevices && !this.uniform.has(old)) return this.#sampleAnyLevel(code, old, operands, maskAt);
      const [bias, given] = [
        this.#levels(code, isVague || !this.uniform.has(old)),
        operandIndex(old, ImageOperand.Bias),
      ];
      if (given) operands[given] = apply(code, Op.FAdd, bias, converted(code, operands[given] ?? 0, 'f32'));
      else operands.splice(maskAt, 1, (operands[maskAt] ?? 0) | ImageOperand.Bias, bias);
    }
    return reissue(code, old, operands);
  }

  /** With no defined derivative the level may be infinite or no number, and then no bias would move it. */
  #sampleAnyLevel(code: Builder, old: Instruction, operands: readonly number[], maskAt: number): Id {
    const module = this.#module;
    const change = apply(code, Op.FMul, this.#levels(code, true), module.float(1.5 / ANY_LEVEL));
    const level = apply(code, Op.FAdd, module.float(1), change);
    const mask = (operands[maskAt] ?? 0) & (ImageOperand.ConstOffset | ImageOperand.Offset);
    const offset = mask ? [operands[operandIndex(old, mask) ?? 0] ?? 0] : [];
    const explicit = { ...old, op: old.op + Op.ImageSampleExplicitLod - Op.ImageSampleImplicitLod };
    return reissue(code, explicit, [...operands.slice(0, maskAt), mask | ImageOperand.Lod, level, ...offset]);
  }

  #errorOfLoad({ operands: [pointer] }: Instruction): Inexactness | undefined {
    const module = this.#module;
    const { root } = pathOf(module, pointer);
    if (module.pointerOf(pointer).storage !== StorageClass.Input) return undefined;
    const { stage } = this.editor.view.entryPoint;
    const builtIn = module.decorations.value(root, Decoration.BuiltIn);
    if (builtIn === BuiltIn.TessCoord) return { absolute: 2 ** -15, rounding: true };
    if (stage !== 'fragment' || module.decorations.has(root, Decoration.Flat)) return ROUNDED;
    return builtIn === undefined ? INTERPOLATED : { ...INTERPOLATED, rounding: true };
  }

  visit(old: Instruction, code: Builder): boolean {
    const module = this.#module;
    if (old.op === Op.Store && this.isRasterized && isPosition(module, old.operands[0])) {
      code.effect(Op.Store, [old.operands[0], this.#nudge(code, old.operands[1], POSITION), ...old.operands.slice(2)]);
      return true;
    }
    if (!old.type || old.op === Op.Phi || old.op === Op.Variable) return false;
    const relaxed = module.decorations.has(old.id, Decoration.RelaxedPrecision);
    if (old.op >= Op.DPdx && old.op <= Op.FwidthCoarse) return finish(code, old, this.#derivative(code, old));
    const maskAt = MASK_INDEX[old.op];
    if (maskAt) {
      const texel = TEXEL_ACCESSES.includes(old.op) ? reissue(code, old) : this.#sample(code, old, maskAt);
      return finish(code, old, this.#nudge(code, texel, { relative: 4 * SMALL, rounding: true }, relaxed));
    }
    const number = glslNumberOf(module, old);
    const own =
      old.op === Op.Load ? { result: this.#errorOfLoad(old) } : number ? EXTENDED.get(number) : CORE.get(old.op);
    const rule = { ...own, result: own?.result ?? (relaxed ? ROUNDED : undefined) };
    if (!rule.operands && !rule.result) return false;
    const first = number ? 2 : 0;
    const operands = old.operands.map((word, at) =>
      at < first || !rule.operands ? word : this.#nudge(code, word, rule.operands, relaxed),
    );
    return finish(code, old, this.#nudge(code, reissue(code, old, operands), rule.result, relaxed));
  }
}

/** `isRasterized` says that the positions that this stage writes decide which pixels are covered. */
export function addNoise(
  editor: ControlEditor,
  functions: readonly SpirvFunction[],
  isRasterized: boolean,
  acrossDevices: boolean,
): void {
  const noise = new Noise(editor, uniformInstructions(editor.module, editor.entry), isRasterized, acrossDevices);
  for (const target of functions) editBody(editor.module, target, (old, code) => noise.visit(old, code));
}
