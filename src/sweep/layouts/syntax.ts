// How each language declares a layout's types and buffers.
import type { MatrixType, VectorType } from '../../interface/types.js';
import { cVector, words } from '../write/syntax.js';
import { memberName, placeMembers, WORD } from './offsets.js';
import { innermost, type Layout, type LayoutLanguage, type LayoutType, type Member, statesOffsets } from './shape.js';

export const BINDINGS = { given: 0, seen: 1, written: 2 } as const;

/** What a writer needs in order to spell any type. */
export interface Types {
  /** Declares it if it is new. */
  structName(members: readonly Member[], name?: string): string;
}

export interface LayoutSyntax {
  readonly file: string;
  vector(type: VectorType): string;
  /** `name` with its type, as in a variable or a member. */
  typed(type: LayoutType, name: string, types: Types, unsized?: boolean): string;
  struct(name: string, members: readonly Member[], types: Types): string;
  /** The lines above the structs. */
  preamble(layout: Layout): string[];
  /** Declares `given`, `seen` and, for a storage buffer, `written`. */
  buffers(layout: Layout, types: Types): string[];
  /** What stands before the name of a block's member. */
  prefix(block: 'given' | 'written', layout: Layout): string;
  /** The entry point's first lines. If asked, they define `zero`. */
  head(withZero: boolean): string[];
  local(typed: string, value?: string): string;
  /** The bits of an integer. */
  asFloat(value: string, type: VectorType): string;
  /** Of an unsized array, as a float. Absent where there are none. */
  lengthOf?(array: string): string;
}

const isWritable = ({ space }: Layout): boolean => space === 'storage-buffer';

/** For GLSL and HLSL, where the lengths follow the name. */
function cSyntax(
  vector: LayoutSyntax['vector'],
  matrix: (type: MatrixType) => string,
): Pick<LayoutSyntax, 'vector' | 'typed' | 'local'> {
  const typed: LayoutSyntax['typed'] = (type, name, types, unsized) => {
    if (type.kind === 'array') return typed(type.element, `${name}[${unsized ? '' : type.length}]`, types);
    const spelt =
      type.kind === 'struct' ? types.structName(type.members) : type.kind === 'matrix' ? matrix(type) : vector(type);
    return `${spelt} ${name}`;
  };
  return { vector, typed, local: (declared, value) => `${declared}${value ? ` = ${value}` : ''};` };
}

function glslVector(type: VectorType): string {
  return type.width === 1 ? cVector(type) : `${type.scalar === 'f32' ? '' : type.scalar[0]}vec${type.width}`;
}

/** Whether it needs GL_EXT_scalar_block_layout, and which feature of the device. */
export function requirementOf({ language, rules, space }: Layout): string | undefined {
  if (rules === 'scalar') return 'scalarBlockLayout';
  return language === 'glsl' && rules === 'std430' && space === 'uniform-buffer'
    ? 'uniformBufferStandardLayout'
    : undefined;
}

const glsl: LayoutSyntax = {
  file: 'shader.comp',
  ...cSyntax(glslVector, ({ columns, rows }) => `mat${columns}x${rows}`),
  struct: (name, members, types) =>
    `struct ${name} { ${members.map(({ type }, index) => `${glsl.typed(type, memberName(index), types)};`).join(' ')} };`,
  preamble: (layout) => [
    '#version 450',
    ...(requirementOf(layout) ? ['#extension GL_EXT_scalar_block_layout : require'] : []),
  ],
  buffers(layout, types) {
    const { space, rules, members } = layout;
    const { offsets } = placeMembers(members, rules);
    const isUnordered = members.some(({ late }) => late);
    const body = members.map(({ type, rowMajor, gap, align, unsized }, index) => {
      const qualifiers = [
        rowMajor && 'row_major',
        (gap || isUnordered) && `offset = ${offsets[index]}`,
        align && `align = ${align}`,
      ].filter(Boolean);
      return `${words(qualifiers.length > 0 && `layout(${qualifiers.join(', ')})`, glsl.typed(type, memberName(index), types, unsized))};`;
    });
    const place = space === 'push-constants' ? 'push_constant' : `binding = ${BINDINGS.given}`;
    return [
      `layout(${rules}, ${place}) ${isWritable(layout) ? 'readonly buffer' : 'uniform'} Given { ${body.join(' ')} } given;`,
      `layout(std430, binding = ${BINDINGS.seen}) buffer Seen { float seen[]; };`,
      ...(isWritable(layout)
        ? [`layout(${rules}, binding = ${BINDINGS.written}) buffer Written { ${body.join(' ')} } written;`]
        : []),
    ];
  },
  prefix: (block) => `${block}.`,
  head: (withZero) => [
    'layout(local_size_x = 1) in;',
    'void main() {',
    ...(withZero ? ['  int zero = int(gl_GlobalInvocationID.x);'] : []),
  ],
  asFloat: (value, { scalar }) => `${scalar === 'u32' ? 'uint' : 'int'}BitsToFloat(${value})`,
  lengthOf: (array) => `float(${array}.length())`,
};

/** The order is always stated, since compilers' defaults differ. */
function hlslMember({ type, rowMajor }: Member, index: number, types: Types): string {
  const order = innermost(type).kind === 'matrix' && (rowMajor ? 'row_major' : 'column_major');
  return words(order, hlsl.typed(type, memberName(index), types));
}

function constantBuffer({ members, rules }: Layout, types: Types): string {
  const { offsets } = placeMembers(members, rules);
  const body = members.map((member, index) => {
    const word = (offsets[index] ?? 0) / WORD;
    const place = `: packoffset(c${Math.floor(word / 4)}${word % 4 > 0 ? `.${'xyzw'[word % 4]}` : ''})`;
    return `${words(hlslMember(member, index, types), statesOffsets(members) && place)};`;
  });
  return `cbuffer Given : register(b${BINDINGS.given}) { ${body.join(' ')} };`;
}

const hlsl: LayoutSyntax = {
  file: 'shader.hlsl',
  ...cSyntax(cVector, ({ columns, rows }) => `float${rows}x${columns}`),
  struct: (name, members, types) =>
    `struct ${name} { ${members.map((member, index) => `${hlslMember(member, index, types)};`).join(' ')} };`,
  preamble: () => [],
  buffers(layout, types) {
    const seen = `RWStructuredBuffer<float> seen : register(u${BINDINGS.seen});`;
    if (layout.space === 'uniform-buffer') return [constantBuffer(layout, types), seen];
    const block = types.structName(layout.members, 'Block');
    if (!isWritable(layout)) return [`[[vk::push_constant]] ConstantBuffer<${block}> given;`, seen];
    return [
      `StructuredBuffer<${block}> given : register(t${BINDINGS.given});`,
      seen,
      `RWStructuredBuffer<${block}> written : register(u${BINDINGS.written});`,
    ];
  },
  prefix: (block, { space }) =>
    ({ 'uniform-buffer': '', 'storage-buffer': `${block}[0].`, 'push-constants': `${block}.` })[space],
  head: (withZero) => [
    '[numthreads(1, 1, 1)]',
    ...(withZero ? ['void main(uint3 id : SV_DispatchThreadID) {', '  int zero = int(id.x);'] : ['void main() {']),
  ],
  asFloat: (value) => `asfloat(${value})`,
};

function wgslType(type: LayoutType, types: Types, unsized = false): string {
  if (type.kind === 'array') return `array<${wgslType(type.element, types)}${unsized ? '' : `, ${type.length}`}>`;
  if (type.kind === 'struct') return types.structName(type.members);
  return type.kind === 'matrix' ? `mat${type.columns}x${type.rows}f` : wgsl.vector(type);
}

const wgsl: LayoutSyntax = {
  file: 'shader.wgsl',
  vector: ({ scalar, width }) => (width === 1 ? scalar : `vec${width}${scalar[0]}`),
  typed: (type, name, types, unsized) => `${name}: ${wgslType(type, types, unsized)}`,
  struct(name, members, types) {
    const { offsets } = placeMembers(members, 'std430');
    const body = members.map(({ type, align, unsized }, index) => {
      const [offset = 0, next = 0] = offsets.slice(index);
      const size = members[index + 1]?.gap !== undefined && `@size(${next - offset})`;
      return words(
        align !== undefined && `@align(${align})`,
        size,
        wgsl.typed(type, memberName(index), types, unsized),
      );
    });
    return `struct ${name} { ${body.join(', ')} }`;
  },
  preamble: () => [],
  buffers(layout, types) {
    const block = types.structName(layout.members, 'Block');
    const declare = (name: keyof typeof BINDINGS, space: string, type: string): string =>
      `@group(0) @binding(${BINDINGS[name]}) var<${space}> ${name}: ${type};`;
    return [
      declare('given', isWritable(layout) ? 'storage' : 'uniform', block),
      declare('seen', 'storage, read_write', 'array<f32>'),
      ...(isWritable(layout) ? [declare('written', 'storage, read_write', block)] : []),
    ];
  },
  prefix: (block) => `${block}.`,
  head: (withZero) => [
    '@compute @workgroup_size(1)',
    ...(withZero
      ? ['fn main(@builtin(global_invocation_id) id: vec3u) {', '  let zero = i32(id.x);']
      : ['fn main() {']),
  ],
  local: (declared, value) => `var ${declared}${value ? ` = ${value}` : ''};`,
  asFloat: (value) => `bitcast<f32>(${value})`,
  lengthOf: (array) => `f32(arrayLength(&${array}))`,
};

export const LAYOUT_SYNTAX: Readonly<Record<LayoutLanguage, LayoutSyntax>> = {
  glsl,
  hlsl,
  slang: { ...hlsl, file: 'shader.slang' },
  wgsl,
};
