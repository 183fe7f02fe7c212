// What the HTML page is given. Users' text reaches it only as JSON, and is put in the document only as text.
import type { Mismatch } from '../compare/expectation.js';
import type { BackendUse, Result, ShaderEvidence, Status } from '../harness/result.js';

export const ROLES = ['expected', 'actual', 'difference'] as const;
export type PictureRole = (typeof ROLES)[number];

/**
 * RGBA bytes, each less the byte of the pixel before, deflated, in base64. It is no PNG because a canvas premultiplies
 * by alpha, which would lose the values that were compared.
 */
export interface PackedPicture {
  readonly width: number;
  readonly height: number;
  readonly data: string;
}

/** An index in one of the page's tables, or why the thing is not there. */
export type Reference = number | { readonly absent: string };

export interface PageMismatch extends Mismatch {
  readonly pictures: Partial<Record<PictureRole, Reference>>;
}

export interface PageShader extends Omit<ShaderEvidence, 'source' | 'ran'> {
  readonly source: Reference;
  readonly ran: Reference;
}

export interface PageResult extends Pick<Result, 'status' | 'fault' | 'message' | 'duration' | 'repeat' | 'attempts'> {
  readonly column: number;
  /** The status, with what the baseline says of it. */
  readonly standing: string;
  readonly mismatches?: readonly PageMismatch[];
  readonly shaders?: readonly PageShader[];
}

export interface PageScene {
  readonly name: string;
  readonly summary?: string;
  readonly results: readonly PageResult[];
}

export interface PageColumn extends Omit<BackendUse, 'validation'>, Pick<Result, 'compiler'> {
  readonly validation?: boolean;
}

export interface PageData {
  readonly counts: Readonly<Record<Status, number>>;
  readonly columns: readonly PageColumn[];
  /** Those with a fault come first. */
  readonly scenes: readonly PageScene[];
  readonly texts: readonly string[];
  readonly pictures: readonly PackedPicture[];
}
