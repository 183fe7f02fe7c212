// Writes runners/vulkan/*.generated.ts from the Khronos registries:
//   node scripts/generate-vulkan.mjs path/to/vk.xml path/to/spirv.core.grammar.json
// It takes the constants (`VK.NAME`), structs (`'VkName'`) and commands (`vkName`) that the runner's source mentions.
// Layouts are those of the 64-bit ABIs, which agree with one another.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DOMParser } from '@xmldom/xmldom';

const [registryPath, grammarPath] = process.argv.slice(2);
if (!registryPath || !grammarPath) {
  console.error('usage: node scripts/generate-vulkan.mjs vk.xml spirv.core.grammar.json');
  process.exit(2);
}

const folder = new URL('../runners/vulkan/', import.meta.url);
const registry = new DOMParser().parseFromString(readFileSync(registryPath, 'utf8'), 'text/xml').documentElement;

const attribute = (node, name) => node.getAttribute(name) || undefined;
const forVulkan = (node) =>
  (attribute(node, 'api') ?? attribute(node, 'supported') ?? 'vulkan').split(',').includes('vulkan');
const children = (node, tag) => [...node.childNodes].filter((child) => child.tagName === tag && forVulkan(child));
const path = (node, ...tags) => tags.reduce((nodes, tag) => nodes.flatMap((each) => children(each, tag)), [node]);
const childText = (node, tag) => children(node, tag)[0]?.textContent;
const nameOf = (node) => attribute(node, 'name') ?? childText(node, 'name');
const table = (names, entryOf) => Object.fromEntries(names.map((name) => [name, entryOf(name)]));

function lookUp(map, name) {
  const node = map.get(name);
  if (!node) throw new Error(`${registryPath} has no ${name}`);
  return attribute(node, 'alias') ? lookUp(map, attribute(node, 'alias')) : node;
}

const types = new Map(
  path(registry, 'types', 'type').map((node) => [nameOf(node) ?? nameOf(children(node, 'proto')[0]), node]),
);
const commands = new Map(
  path(registry, 'commands', 'command').map((node) => [nameOf(children(node, 'proto')[0] ?? node), node]),
);
const extensions = path(registry, 'extensions', 'extension');
const enumerants = new Map(
  [
    ...path(registry, 'enums', 'enum'),
    ...[...children(registry, 'feature'), ...extensions].flatMap((owner) => path(owner, 'require', 'enum')),
  ]
    .filter((node) => ['value', 'bitpos', 'offset', 'alias'].some((key) => attribute(node, key)))
    .map((node) => [nameOf(node), node]),
);

const headerVersion = Number(types.get('VK_HEADER_VERSION').textContent.trim().split(/\s+/).at(-1));

function constant(name) {
  if (name === 'VK_HEADER_VERSION') return headerVersion;
  const node = lookUp(enumerants, name);
  const value = attribute(node, 'value');
  if (value) return { '(~0U)': 2 ** 32 - 1, '(~0ULL)': -1 }[value] ?? Number(value);
  if (attribute(node, 'bitpos')) return 2 ** attribute(node, 'bitpos');
  const extension = attribute(node, 'extnumber') ?? attribute(node.parentNode.parentNode, 'number');
  return (attribute(node, 'dir') ? -1 : 1) * (1e9 + (extension - 1) * 1000 + Number(attribute(node, 'offset')));
}

const C_TYPES = {
  char: 'char',
  uint8_t: 'u8',
  int32_t: 'i32',
  uint32_t: 'u32',
  float: 'f32',
  uint64_t: 'u64',
  size_t: 'u64',
  void: 'void',
  VkResult: 'i32',
};
const BYTES = { char: 1, u8: 1, i32: 4, u32: 4, f32: 4, u64: 8 };

/** A primitive, or the name of a struct or union. */
function resolve(type) {
  if (C_TYPES[type]) return C_TYPES[type];
  const node = lookUp(types, type);
  const category = attribute(node, 'category');
  if (category === 'struct' || category === 'union') return nameOf(node);
  if (category === 'handle' || category === 'funcpointer') return 'u64';
  return category === 'enum' ? 'u32' : resolve(childText(node, 'type'));
}

const declaration = (node) =>
  [...node.childNodes]
    .filter((child) => child.tagName !== 'comment')
    .map((child) => child.textContent)
    .join('');
const structs = {};

function layOut(name) {
  if (structs[name]) return structs[name];
  const node = lookUp(types, name);
  const struct = { size: 0, alignment: 1, sType: undefined, members: {} };
  const siblings = children(node, 'member').map(nameOf);
  for (const member of children(node, 'member')) {
    const text = declaration(member);
    const stars = text.split('*').length - 1;
    const bound = text.match(/\[(\w+)\]/)?.[1];
    const length = bound && (Number(bound) || constant(bound));
    let type = resolve(childText(member, 'type'));
    let pointer = stars > 0;
    // Untyped data and SPIR-V words are passed as addresses.
    if (pointer && (type === 'void' || attribute(member, 'altlen')?.includes('codeSize')))
      [type, pointer] = ['u64', false];
    if (pointer && type === 'char') [type, pointer] = ['string', stars === 2];
    const inner = type === 'string' || BYTES[type] ? { size: BYTES[type], alignment: BYTES[type] } : layOut(type);
    const { size, alignment } = stars > 0 ? { size: 8, alignment: 8 } : inner;
    const at = attribute(node, 'category') === 'union' ? 0 : Math.ceil(struct.size / alignment) * alignment;
    struct.size = Math.max(struct.size, at + size * (length ?? 1));
    struct.alignment = Math.max(struct.alignment, alignment);
    const counter = attribute(member, 'len')?.split(',')[0];
    if (nameOf(member) === 'sType') struct.sType = constant(attribute(member, 'values'));
    else if (pointer) struct.members[nameOf(member)] = [at, type, siblings.includes(counter) ? counter : '*'];
    else struct.members[nameOf(member)] = length ? [at, type, length] : [at, type];
  }
  struct.size = Math.ceil(struct.size / struct.alignment) * struct.alignment;
  structs[name] = struct;
  return struct;
}

function signature(name) {
  const node = lookUp(commands, name);
  const typeOf = (part) => (/[*[]/.test(declaration(part)) ? 'u64' : resolve(childText(part, 'type')));
  return [...children(node, 'proto'), ...children(node, 'param')].map(typeOf);
}

function featureStruct(name) {
  const [sType, , ...members] = children(lookUp(types, name), 'member');
  return { sType: constant(attribute(sType, 'values')), names: members.map(nameOf) };
}

/** The names of the feature structs that an extension or a version brings. */
const featureStructsOf = (node) =>
  path(node, 'require', 'type')
    .map((type) => lookUp(types, nameOf(type)))
    .filter((type) => attribute(type, 'structextends')?.includes('VkPhysicalDeviceFeatures2'))
    .map(nameOf);

function extensionEntry(node) {
  const [features] = featureStructsOf(node);
  return {
    depends: attribute(node, 'depends'),
    core: Number(attribute(node, 'promotedto')?.match(/^VK_VERSION_1_(\d)/)?.[1]) || undefined,
    features: features && featureStruct(features),
  };
}

/** Each way to enable a capability or a SPIR-V extension, as the name of a requirement. */
function enables(node) {
  const names = children(node, 'enable').flatMap((enable) => {
    const [version, extension, feature, member, value] = ['version', 'extension', 'feature', 'member', 'value'].map(
      (key) => attribute(enable, key),
    );
    if (member) return value === 'VK_TRUE' ? member : value;
    if (!feature) return version ?? extension;
    const owners = attribute(enable, 'requires').split(',');
    return owners.map((owner) => (owner.startsWith('VK_VERSION') ? feature : `${owner}+${feature}`));
  });
  return [...new Set(names)].join(',');
}

function write(file, tables) {
  const body = tables.map(([comment, name, annotation, value]) => {
    const rows = Object.entries(value).map(
      ([key, entry]) => `  ${key}: ${JSON.stringify(entry).replace(/"(\w+)":/g, '$1:')},\n`,
    );
    const literal = `{\n${rows.join('')}}`;
    const declared = annotation
      ? `${name}: Readonly<Record<${annotation}>> = ${literal}`
      : `${name} = ${literal} as const`;
    return `\n/** ${comment} */\nexport const ${declared};\n`;
  });
  const header = `// Generated by scripts/generate-vulkan.mjs from vk.xml, header version ${headerVersion}. Do not edit.\n// biome-ignore-all format: one entry a line\n`;
  writeFileSync(new URL(file, folder), header + body.join(''));
}

const source = readdirSync(folder)
  .filter((file) => !file.includes('generated'))
  .map((file) => readFileSync(new URL(file, folder), 'utf8'))
  .join('\n');
const mentioned = (pattern) => [...new Set(Array.from(source.matchAll(pattern), (match) => match[1]))].sort();
const valuesOf = (type) =>
  [...enumerants.values()]
    .filter((node) => (attribute(node, 'extends') ?? nameOf(node.parentNode)) === type && !attribute(node, 'alias'))
    .map(nameOf);

mentioned(/(?:'|STRUCTS\.)(Vk[A-Z]\w+)/g).forEach(layOut);
const formats = valuesOf('VkFormat').filter((name) => constant(name) < 1e9 && !name.endsWith('_BLOCK'));
write('api.generated.ts', [
  ['Less `VK_`.', 'VK', '', table(mentioned(/\bVK\.(\w+)/g), (name) => constant(`VK_${name}`))],
  [
    'Less `VK_FORMAT_`.',
    'VK_FORMATS',
    'string, number',
    Object.fromEntries(formats.map((name) => [name.slice('VK_FORMAT_'.length), constant(name)])),
  ],
  ['Each `VkResult`.', 'RESULTS', 'string, number', table(valuesOf('VkResult'), constant)],
  [
    'Each `VkSubgroupFeatureFlagBits`.',
    'SUBGROUP_FEATURES',
    'string, number',
    table(valuesOf('VkSubgroupFeatureFlagBits'), constant),
  ],
  [
    'The result, then the parameters. Pointers and handles are `u64`.',
    'COMMANDS',
    '',
    table(mentioned(/\b(vk[A-Z]\w+)/g), signature),
  ],
  [
    "A member is its offset, its type, and an array's length or, for a pointer, the member that counts it or `*`.",
    'STRUCTS',
    '',
    table(Object.keys(structs).sort(), (name) => ({ ...structs[name], alignment: undefined })),
  ],
]);

const grammar = JSON.parse(readFileSync(grammarPath, 'utf8')).operand_kinds.find(({ kind }) => kind === 'Capability');
const capabilities = {};
for (const node of path(registry, 'spirvcapabilities', 'spirvcapability')) {
  const name = nameOf(node);
  const number = grammar.enumerants.find(({ enumerant, aliases = [] }) =>
    [enumerant, ...aliases].includes(name),
  )?.value;
  if (number === undefined) continue;
  const known = capabilities[number];
  capabilities[number] = known ? [known[0], `${known[1]},${enables(node)}`] : [name, enables(node)];
}
const FEATURES = '{ sType: number; names: readonly string[] }';
const deviceExtensions = extensions.filter((node) => attribute(node, 'type') === 'device');
const coreFeatures = [...types.keys()].flatMap(
  (name) => name.match(/^VkPhysicalDeviceVulkan1(\d)Features$/)?.[1] ?? [],
);
const version11 = children(registry, 'feature').filter((node) => attribute(node, 'number') === '1.1');
write('features.generated.ts', [
  [
    'Where a Vulkan 1.1 device has its features, as the struct for all of them came with 1.2.',
    'VULKAN_1_1_FEATURES',
    `string, ${FEATURES}`,
    table(version11.flatMap(featureStructsOf), featureStruct),
  ],
  [
    'By minor version of Vulkan 1.',
    'CORE_FEATURES',
    `number, ${FEATURES}`,
    table(coreFeatures, (minor) => featureStruct(`VkPhysicalDeviceVulkan1${minor}Features`)),
  ],
  [
    'Device extensions. In `depends`, a comma is "or" and a plus is "and"; `core` is the minor version that took it in.',
    'EXTENSIONS',
    `string, { depends?: string; core?: number; features?: ${FEATURES} }`,
    Object.fromEntries(deviceExtensions.map((node) => [nameOf(node), extensionEntry(node)])),
  ],
  [
    'By number: the name, and what it requires.',
    'SPIRV_CAPABILITIES',
    'number, readonly [string, string]',
    capabilities,
  ],
  [
    'What each requires.',
    'SPIRV_EXTENSIONS',
    'string, string',
    Object.fromEntries(
      path(registry, 'spirvextensions', 'spirvextension').map((node) => [nameOf(node), enables(node)]),
    ),
  ],
]);
