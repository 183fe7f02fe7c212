// The SPIR-V that reaches WGSL with its meaning intact. Whatever is not listed here is refused by name, since naga
// passes over much that it does not know. A module is judged by what its entry point uses, not by the capabilities
// that it declares. Built-ins, image operands and extended instructions have their lists beside their passes.
import { required, Unsupported } from '../../base/errors.js';
import { Decoration, ExecutionMode, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Instruction, nameIn, opName } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';

export function refuse({ file }: Pick<SpirvModule, 'file'>, construct: string): never {
  throw new Unsupported(`${file}: ${construct} has no faithful translation to WGSL`);
}

function listed(table: Readonly<Record<string, number>>, names: string): Set<number> {
  return new Set(names.split(/\s+/).map((name) => required(table[name], `the name ${name}`)));
}

const OPCODES = listed(
  Op,
  `TypeVoid TypeBool TypeInt TypeFloat TypeVector TypeMatrix TypeImage TypeSampler TypeSampledImage TypeArray
  TypeRuntimeArray TypeStruct TypePointer TypeFunction
  Undef ConstantTrue ConstantFalse Constant ConstantComposite ConstantNull
  Variable Load Store CopyMemory AccessChain InBoundsAccessChain ArrayLength FunctionCall ExtInst
  VectorExtractDynamic VectorInsertDynamic VectorShuffle CompositeConstruct CompositeExtract CompositeInsert
  CopyObject CopyLogical Transpose
  SampledImage Image ImageSampleImplicitLod ImageSampleExplicitLod ImageSampleDrefImplicitLod
  ImageSampleDrefExplicitLod ImageSampleProjImplicitLod ImageSampleProjExplicitLod ImageSampleProjDrefImplicitLod
  ImageSampleProjDrefExplicitLod ImageFetch ImageGather ImageDrefGather ImageRead ImageWrite
  ImageQuerySizeLod ImageQuerySize ImageQueryLevels ImageQuerySamples
  ConvertFToU ConvertFToS ConvertSToF ConvertUToF FConvert Bitcast
  SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod IAddCarry ISubBorrow
  VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct Dot
  Any All IsNan IsInf LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual
  UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan ULessThanEqual SLessThanEqual
  FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan
  FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual
  ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd Not
  BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount
  DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse
  ControlBarrier MemoryBarrier AtomicLoad AtomicStore AtomicExchange AtomicCompareExchange AtomicIIncrement
  AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor
  Phi LoopMerge SelectionMerge Label Branch BranchConditional Switch Return ReturnValue Unreachable
  Kill TerminateInvocation DemoteToHelperInvocation`,
);

/** Those that a pass acts on, and hints that change no result. None of them reaches naga. */
const DECORATIONS = listed(
  Decoration,
  `Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride Offset Binding DescriptorSet
  BuiltIn Location Component Index NoPerspective Flat Centroid Sample Invariant
  NonWritable NonReadable Restrict Aliased Volatile Coherent RelaxedPrecision Uniform NonUniform NoSignedWrap
  NoUnsignedWrap CounterBuffer UserSemantic UserTypeGOOGLE`,
);

const STORAGE_CLASSES = listed(
  StorageClass,
  'UniformConstant Input Uniform Output Workgroup Private Function PushConstant StorageBuffer',
);

const MODES = listed(
  ExecutionMode,
  'OriginUpperLeft LocalSize EarlyFragmentTests DepthReplacing DepthGreater DepthLess DepthUnchanged',
);

const GLSL450_MEMORY_MODEL = 1;

function checkType(module: SpirvModule, { id }: Instruction): void {
  const type = module.type(id);
  if (type.kind === 'int' && type.bits !== 32) refuse(module, `the ${type.bits}-bit integer type`);
  if (type.kind === 'float' && type.encoding !== undefined) refuse(module, 'a float that is not IEEE 754');
  if (type.kind === 'float' && type.bits > 32) refuse(module, `the ${type.bits}-bit float type`);
  if (type.kind === 'pointer' && !STORAGE_CLASSES.has(type.storage)) {
    refuse(module, `the storage class ${nameIn(StorageClass, type.storage)}`);
  }
}

export function checkSubset(module: SpirvModule, entry: SpirvEntryPoint): void {
  const code = [...module.functions.values()].flatMap(({ body }) => body);
  for (const { op } of [...code, ...module.globals.values()]) if (!OPCODES.has(op)) refuse(module, opName(op));
  for (const global of module.globals.values()) checkType(module, global);
  for (const { op, operands } of module.decorations.instructions()) {
    const decoration = operands[op === Op.MemberDecorate || op === Op.MemberDecorateString ? 2 : 1];
    if (!DECORATIONS.has(decoration)) refuse(module, `the decoration ${nameIn(Decoration, decoration)}`);
  }
  for (const { mode } of entry.modes) {
    if (!MODES.has(mode)) refuse(module, `the execution mode ${nameIn(ExecutionMode, mode)}`);
  }
  if ((module.memoryModel?.operands[1] ?? 0) > GLSL450_MEMORY_MODEL) refuse(module, 'the Vulkan memory model');
}
