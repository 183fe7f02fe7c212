// A physical device: what it is, what it can do, and which extensions make it do so.
import { type Device, Unsupported } from '../../src/job/runner.js';
import { SUBGROUP_FEATURES, VK, VK_FORMATS } from './api.generated.js';
import { STAGE_BITS } from './enums.js';
import { CORE_FEATURES, EXTENSIONS, VULKAN_1_1_FEATURES } from './features.generated.js';
import { type FeatureStruct, queryFeatures, VULKAN_1_0_FEATURES } from './features.js';
import { type Instance, minorOf } from './instance.js';
import { enumerate, type Handle, pack, query, type StructName, type Unpacked } from './structs.js';

export const PORTABILITY_SUBSET = 'VK_KHR_portability_subset';

/**
 * Always enabled, as are those that became core: they only let an older device take shaders that a newer one does. Any
 * other gets a logical device of its own, since it may change results.
 */
const STANDING_EXTENSIONS = [
  PORTABILITY_SUBSET,
  'VK_EXT_mesh_shader',
  'VK_EXT_scalar_block_layout',
  'VK_KHR_format_feature_flags2',
  'VK_KHR_maintenance4',
  'VK_KHR_maintenance5',
  'VK_KHR_shader_float_controls',
  'VK_KHR_shader_subgroup_extended_types',
  'VK_KHR_uniform_buffer_standard_layout',
  'VK_KHR_zero_initialize_workgroup_memory',
];

/** The header version that brought each of the newer ones. Older layers would refuse to open a device with it. */
const SINCE: Readonly<Record<string, number>> = {
  VK_KHR_zero_initialize_workgroup_memory: 168,
  VK_KHR_format_feature_flags2: 195,
  VK_KHR_maintenance4: 195,
  VK_EXT_mesh_shader: 226,
  VK_KHR_maintenance5: 260,
};

/** Once core, each may be enabled only with these features (VUID-VkDeviceCreateInfo-ppEnabledExtensionNames-02831). */
const IMPLIED_FEATURES: Readonly<Record<string, readonly string[]>> = {
  VK_KHR_shader_draw_parameters: ['shaderDrawParameters'],
  VK_KHR_draw_indirect_count: ['drawIndirectCount'],
  VK_KHR_sampler_mirror_clamp_to_edge: ['samplerMirrorClampToEdge'],
  VK_EXT_descriptor_indexing: ['descriptorIndexing'],
  VK_EXT_sampler_filter_minmax: ['samplerFilterMinmax'],
  VK_EXT_shader_viewport_index_layer: ['shaderOutputViewportIndex', 'shaderOutputLayer'],
  VK_KHR_push_descriptor: ['pushDescriptor'],
};

const namesOfBits = (bits: Readonly<Record<string, number>>, mask: number): string[] =>
  Object.keys(bits).filter((name) => mask & (bits[name] ?? 0));

/** KHR before EXT before a vendor's, where two extensions have a feature of one name. */
const rank = (extension: string): number => ['VK_EXT', 'VK_KHR'].indexOf(extension.slice(0, 6));

export class Adapter {
  readonly instance: Instance;
  readonly handle: Handle;
  readonly device: Device;
  readonly discrete: boolean;
  /** The x of Vulkan 1.x. */
  readonly minor: number;
  readonly limits: Unpacked<'VkPhysicalDeviceLimits'>;
  readonly extensions: ReadonlySet<string>;
  /** A family that can both draw and dispatch; -1 if there is none. */
  readonly queueFamily: number;
  readonly #answers = new Map<string, readonly string[] | null>();
  readonly #formats = new Map<string, Unpacked<'VkFormatProperties'>>();
  #core: ReadonlySet<string> | undefined;

  constructor(instance: Instance, handle: Handle) {
    const { vk } = instance;
    this.instance = instance;
    this.handle = handle;
    const properties = query('VkPhysicalDeviceProperties', (out) => vk.vkGetPhysicalDeviceProperties(handle, out));
    const { apiVersion, deviceName, deviceType, driverVersion, limits } = properties;
    this.minor = Math.min(minorOf(apiVersion), instance.minor);
    this.limits = limits;
    const extensions = enumerate('VkExtensionProperties', (count, items) =>
      vk.vkEnumerateDeviceExtensionProperties(handle, 0, count, items),
    );
    const names = extensions.map(({ extensionName }) => extensionName);
    this.extensions = new Set(names.filter((name) => (SINCE[name] ?? 0) <= instance.headerVersion));
    const both = VK.QUEUE_GRAPHICS_BIT | VK.QUEUE_COMPUTE_BIT;
    this.queueFamily = enumerate('VkQueueFamilyProperties', (count, items) =>
      vk.vkGetPhysicalDeviceQueueFamilyProperties(handle, count, items),
    ).findIndex(({ queueFlags }) => (queueFlags & both) === both);
    const named = this.minor >= 2 || (this.minor === 1 && this.extensions.has('VK_KHR_driver_properties'));
    const driver = named ? this.properties('VkPhysicalDeviceDriverProperties') : undefined;
    this.device = {
      name: deviceName,
      kind: deviceType === VK.PHYSICAL_DEVICE_TYPE_CPU ? 'software' : 'hardware',
      driver: driver ? `${driver.driverName} ${driver.driverInfo}`.trim() : `driver version ${driverVersion}`,
    };
    this.discrete = deviceType === VK.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  }

  /** A struct that extends `VkPhysicalDeviceProperties2`. The device must have what defines it. */
  properties<Name extends StructName>(name: Name): Unpacked<Name> {
    return query(name, (pNext) =>
      this.instance.vk.vkGetPhysicalDeviceProperties2(this.handle, pack('VkPhysicalDeviceProperties2', { pNext })),
    );
  }

  /** By a `VkFormat`'s name. */
  formatProperties(name: string): Unpacked<'VkFormatProperties'> {
    const known =
      this.#formats.get(name) ??
      query('VkFormatProperties', (out) =>
        this.instance.vk.vkGetPhysicalDeviceFormatProperties(this.handle, VK_FORMATS[name] ?? 0, out),
      );
    this.#formats.set(name, known);
    return known;
  }

  /** The structs that hold the features of this version and of these extensions, each feature once. */
  featureStructs(extensions: readonly string[]): FeatureStruct[] {
    const versions = Object.entries(CORE_FEATURES).filter(([minor]) => Number(minor) <= this.minor);
    const core = this.minor === 1 ? Object.values(VULKAN_1_1_FEATURES) : versions.map(([, struct]) => struct);
    const structs = [VULKAN_1_0_FEATURES, ...core];
    for (const extension of extensions) {
      const struct = EXTENSIONS[extension]?.features;
      if (struct && !structs.some(({ names }) => names.includes(struct.names[0] ?? ''))) structs.push(struct);
    }
    return structs;
  }

  features(structs: readonly FeatureStruct[]): string[] {
    const found = queryFeatures(this.instance.vk, this.handle, structs);
    // Layers refuse a struct that is newer than they are. Its features are then lacking, which is no scene's fault.
    this.instance.messages.takeErrors();
    return found;
  }

  /** The features and boolean properties that need no extension. */
  get core(): ReadonlySet<string> {
    if (this.#core) return this.#core;
    const { supportedOperations, supportedStages } = this.properties('VkPhysicalDeviceSubgroupProperties');
    const controlsFloats = this.minor >= 2 || this.extensions.has('VK_KHR_shader_float_controls');
    const floatControls = controlsFloats
      ? Object.entries(this.properties('VkPhysicalDeviceFloatControlsProperties'))
      : [];
    this.#core = new Set([
      ...this.features(this.featureStructs([])),
      ...namesOfBits(SUBGROUP_FEATURES, supportedOperations),
      ...namesOfBits(STAGE_BITS, supportedStages).map((stage) => `subgroupSupportedStages.${stage}`),
      ...floatControls.filter(([name, value]) => name.startsWith('shader') && value).map(([name]) => name),
    ]);
    return this.#core;
  }

  get standingExtensions(): string[] {
    const promoted = [...this.extensions].filter((name) => this.#isCore(name) && this.extensionsFor(name));
    return [...new Set([...promoted, ...STANDING_EXTENSIONS.flatMap((name) => this.extensionsFor(name) ?? [])])];
  }

  #isCore(extension: string): boolean {
    return (EXTENSIONS[extension]?.core ?? Infinity) <= this.minor;
  }

  /** The start of a reason to skip. Old layers hide what came after them. */
  lacks(what: string): string {
    const { oldLayers } = this.instance;
    return `the device${oldLayers ? `, under validation layers ${oldLayers},` : ''} lacks ${what}`;
  }

  /**
   * The extensions to enable so that the device meets a requirement; null if it cannot. A requirement is a version,
   * an extension, a feature or a property, or several joined as in `vk.xml`: `a+b` is both, and `a,b` either.
   */
  extensionsFor(requirement: string): readonly string[] | null {
    let answer = this.#answers.get(requirement);
    if (answer === undefined) {
      answer = this.#evaluate(requirement.split(/([(),+])/).filter(Boolean));
      this.#answers.set(requirement, answer);
    }
    return answer;
  }

  /** Left to right, as the registry specifies. Of two ways, the one with fewer extensions wins. */
  #evaluate(tokens: string[]): readonly string[] | null {
    const operand = (): readonly string[] | null => {
      const token = tokens.shift() ?? '';
      return token === '(' ? this.#evaluate(tokens) : this.#resolve(token);
    };
    let left = operand();
    for (let operator = tokens.shift(); operator === '+' || operator === ','; operator = tokens.shift()) {
      const right = operand();
      if (operator === '+') left = left && right && [...left, ...right];
      else if (!left || (right && right.length < left.length)) left = right;
    }
    return left;
  }

  #resolve(name: string): readonly string[] | null {
    const version = name.match(/^VK_VERSION_1_(\d+)$/);
    if (version) return Number(version[1]) <= this.minor ? [] : null;
    if (this.core.has(name) || this.instance.extensions.has(name)) return [];
    if (this.extensions.has(name)) {
      const implied = (this.minor >= 2 && this.#isCore(name) && IMPLIED_FEATURES[name]) || [];
      if (!implied.every((feature) => this.core.has(feature))) return null;
      const depends = EXTENSIONS[name]?.depends;
      const others = depends ? this.extensionsFor(depends) : [];
      return others && [...others, name];
    }
    const owners = [...this.extensions].filter((extension) => EXTENSIONS[extension]?.features?.names.includes(name));
    for (const owner of owners.sort((a, b) => rank(b) - rank(a))) {
      const struct = EXTENSIONS[owner]?.features;
      if (struct && this.features([struct]).includes(name)) return this.extensionsFor(owner);
    }
    return null;
  }

  /** Throws unless `value` is within a limit of the device. */
  within(what: string, value: number, name: string, limit: number | undefined): void {
    if (value > (limit ?? 0)) throw new Unsupported(`${what} (${value}) is past the device's ${name} (${limit})`);
  }

  checkLimit(what: string, value: number, name: ScalarLimit): void {
    this.within(what, value, name, this.limits[name]);
  }

  checkAlignment(what: string, value: number, name: ScalarLimit): void {
    const alignment = this.limits[name];
    if (value % alignment)
      throw new Unsupported(`${what} (${value}) is no multiple of the device's ${name} (${alignment})`);
  }
}

type Limits = Unpacked<'VkPhysicalDeviceLimits'>;
export type ScalarLimit = { [Name in keyof Limits]: Limits[Name] extends number ? Name : never }[keyof Limits];
