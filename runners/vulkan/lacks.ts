// Tells the validation errors that show a lack of the device from those that show a fault of the scene. These are the
// rules that turn on a shader's instructions or its specialization; needs.ts checks the rest without the layers.
import { Rejected, Unsupported } from '../../src/job/runner.js';
import type { Adapter } from './adapter.js';

const vuids = (owner: string, numbers: string): RegExp => new RegExp(`VUID-${owner}(-\\w+)?-(${numbers})\\b`);
const runtime = (numbers: string): RegExp => vuids('RuntimeSpirv', numbers);
const stage = (numbers: string): RegExp => vuids('VkPipelineShaderStageCreateInfo', numbers);
const command = (numbers: string): RegExp => vuids('\\w+(Draw|Dispatch)\\w*', numbers);

/** Rules that only a limit, a property or a format feature can break, with what each is about. */
const LIMITS: readonly (readonly [RegExp, string])[] = [
  [runtime('06429|0643[012]|0729[1-8]'), 'the size of a workgroup'],
  [runtime('07299|0730[012]'), 'the count of mesh workgroups'],
  [runtime('06530|0875[4-9]|08760'), "a workgroup's memory"],
  [runtime('0711[56]'), "a mesh's vertices or primitives"],
  [runtime('0637[67]|0643[56]'), 'texel offsets'],
  [runtime('0634[4-7]'), 'interpolation offsets'],
  [runtime('0634[23]'), 'the stages that have subgroup operations'],
  [runtime('06289|0629[012]'), 'independent float controls'],
  [runtime('0630[89]|0631[023]'), 'transform feedback'],
  [runtime('06428'), "a fragment stage's outputs and resources"],
  [stage('0070[89]|00710'), 'clip and cull distances'],
  [stage('0275[689]'), 'the subgroups of a workgroup'],
  [command('04553|04770'), 'the formats that it filters'],
  [command('02691|07888'), 'the formats that have atomics'],
  [command('0702[789]|07030'), 'the formats that a shader may use without naming them'],
];

/** Rules that hold unless the device meets a requirement. With none given, the pattern's first group names it. */
const FEATURES: readonly (readonly [RegExp, string?])[] = [
  [/VUID-RuntimeSpirv-((?:shader|storage|uniformAnd|workgroupMemory|subgroupBroadcast|maintenance)\w+)-\d/],
  [/may be allowed if you enable the (\w+) feature/],
  [/must follow (?:relaxed|standard) \w+ buffer layout rules/, 'scalarBlockLayout'],
  [runtime('06265'), 'vulkanMemoryModelDeviceScope'],
  [runtime('06275'), 'shaderSubgroupExtendedTypes'],
  [runtime('06278'), 'shaderBufferInt64Atomics'],
  [runtime('06279'), 'shaderSharedInt64Atomics'],
  [runtime('06284'), 'shaderBufferFloat32Atomics'],
  [runtime('06285'), 'shaderSharedFloat32Atomics'],
  [runtime('06286'), 'shaderImageFloat32Atomics'],
  [runtime('06288'), 'shaderImageInt64Atomics'],
  [runtime('06337'), 'shaderBufferFloat16Atomics'],
  [runtime('06338'), 'shaderBufferFloat32Atomics'],
  [runtime('06339'), 'shaderBufferFloat64Atomics'],
  [runtime('06326'), 'tessellationIsolines'],
  [runtime('06327'), 'tessellationPointMode'],
  [runtime('06340'), 'fragmentStoresAndAtomics'],
  [runtime('06341'), 'vertexPipelineStoresAndAtomics'],
  [runtime('07954'), 'shaderStorageImageWriteWithoutFormat'],
  [runtime('07955'), 'shaderStorageImageReadWithoutFormat'],
  [runtime('10213'), 'maintenance8'],
  [runtime('10824'), 'maintenance9'],
  [vuids('VkGraphicsPipelineCreateInfo', '0772[235]|0877[36]'), 'maintenance5'],
  [/CoreValidation-Shader-PointSizeMissing/, 'maintenance5'],
  [/CopyImage-srcImage-07743/, 'maintenance5'],
];

/**
 * Most devices have 128 components between stages and 8 colour outputs, as the checker assumes. A shader that is past
 * those has a fault, such as a per-vertex array that was counted as locations.
 */
export function isBelowUsual(name: string, { limits }: Adapter): boolean {
  return Number(Reflect.get(limits, name)) < (name.endsWith('Components') ? 128 : 8);
}

function componentLimitIn(error: string, adapter: Adapter): string | undefined {
  if (!/VUID-RuntimeSpirv-Location-06272|Shader-ExceedDeviceLimit/.test(error)) return undefined;
  const [name] = /max\w+Components/.exec(error) ?? [];
  return name && (name.includes('Total') || isBelowUsual(name, adapter)) ? name : undefined;
}

function lackIn(error: string, adapter: Adapter): string | undefined {
  const limit = LIMITS.find(([pattern]) => pattern.test(error))?.[1] ?? componentLimitIn(error, adapter);
  if (limit) return `the device is too limited in ${limit}`;
  for (const [pattern, given] of FEATURES) {
    const match = pattern.exec(error);
    const feature = match && (given ?? match[1]);
    if (feature && !adapter.extensionsFor(feature)) return adapter.lacks(feature);
  }
  return undefined;
}

/** What the device lacks, in the layers' words too, if that is all that they object to. */
export function lackBehind(errors: readonly string[], adapter: Adapter): Unsupported | undefined {
  const lacks = errors.map((error) => lackIn(error, adapter));
  return lacks[0] && lacks.every(Boolean) ? new Unsupported(`${lacks[0]}: ${errors.join('\n')}`) : undefined;
}

/** For errors of the layers about a draw or dispatch. */
export function refusalOf(errors: readonly string[], adapter: Adapter, subject?: string): Error {
  return lackBehind(errors, adapter) ?? new Rejected(`${subject ? `${subject}: ` : ''}${errors.join('\n')}`);
}
