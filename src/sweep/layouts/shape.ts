// The layout of one buffer, as plain data. Nothing in it has a name or an offset: those follow from the order.
import type { MatrixType, VectorType } from '../../interface/types.js';

export const LAYOUT_LANGUAGES = ['glsl', 'hlsl', 'slang', 'wgsl'] as const;
export type LayoutLanguage = (typeof LAYOUT_LANGUAGES)[number];

export const SPACES = ['storage-buffer', 'uniform-buffer', 'push-constants'] as const;
export const LAYOUT_RULES = ['std430', 'std140', 'scalar'] as const;

/**
 * With none, each scalar is read and written by itself.
 * - `whole-vectors`: vectors, and the columns of matrices, are loaded and stored whole.
 * - `copies`: each member of the block is loaded and stored whole, through a local variable.
 * - `dynamic-index`: every index is known only at run time.
 */
export const ACCESS_STYLES = ['whole-vectors', 'copies', 'dynamic-index'] as const;

export type LayoutType =
  | VectorType
  | MatrixType
  | { readonly kind: 'array'; readonly element: LayoutType; readonly length: number }
  | { readonly kind: 'struct'; readonly members: readonly Member[] };

export interface Member {
  readonly type: LayoutType;
  /** For the matrices in it, at any depth. */
  readonly rowMajor?: boolean;
  /** Its offset is stated, and lies this many times its alignment past the first that is free. */
  readonly gap?: number;
  /** Its offset is stated, and lies past those of its siblings. */
  readonly late?: boolean;
  /** A stated alignment, in bytes. */
  readonly align?: number;
  /** An array whose length is the buffer's to decide. */
  readonly unsized?: boolean;
}

export interface Layout {
  readonly language: LayoutLanguage;
  readonly space: (typeof SPACES)[number];
  /** Only GLSL states them. WGSL's own are those of std430, and HLSL is kept to where its compilers agree with these. */
  readonly rules: (typeof LAYOUT_RULES)[number];
  readonly members: readonly Member[];
  readonly styles: readonly (typeof ACCESS_STYLES)[number][];
}

/** The type inside any arrays. */
export function innermost(type: LayoutType): Exclude<LayoutType, { kind: 'array' }> {
  return type.kind === 'array' ? innermost(type.element) : type;
}

export function innerMembers({ type }: Member): readonly Member[] {
  const core = innermost(type);
  return core.kind === 'struct' ? core.members : [];
}

/** Depth first. */
export function allMembers(members: readonly Member[]): Member[] {
  return members.flatMap((member) => [member, ...allMembers(innerMembers(member))]);
}

export const statesOffsets = (members: readonly Member[]): boolean => members.some(({ gap, late }) => gap || late);

export const isHlsl = ({ language }: Pick<Layout, 'language'>): boolean => language === 'hlsl' || language === 'slang';
