// What the HTML page is given. Users' text reaches it only as JSON, and is put in the document only as text.
import type { Mismatch } from '../compare/expectation.js';
import type { Result, ShaderEvidence, SourceEvidence } from '../harness/result.js';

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
  /** Where it has 16 bits a channel: its samples, deflated, in base64. */
  readonly samples16?: string;
}

/** An index in one of the page's tables, or why the thing is not there. */
export type Reference = number | { readonly absent: string };

export interface PageMismatch extends Mismatch {
  readonly pictures: Partial<Record<PictureRole, Reference>>;
  readonly texels?: Reference;
}

export interface PageSource extends Omit<SourceEvidence, 'source'> {
  readonly source: Reference;
}

export interface PageShader extends Omit<ShaderEvidence, 'source' | 'ran' | 'origin'>, PageSource {
  readonly ran?: Reference;
  readonly origin?: PageSource;
}

/** A file, and what a compiler made of it. */
export interface PageListing extends PageSource {
  readonly outputs: readonly PageSource[];
}

export interface PageResult
  extends Pick<Result, 'status' | 'fault' | 'message' | 'duration' | 'repeat' | 'attempts' | 'unmet'> {
  readonly column: number;
  /** A command's own word for the status, such as `sound`. */
  readonly verdict?: string;
  /** The status or the verdict, with what the baseline says of it. */
  readonly standing: string;
  /** Indices of the page's causes. */
  readonly causes?: readonly number[];
  /** Each is a text that holds the list as JSON. */
  readonly diagnostics?: Reference;
  readonly wiring?: Reference;
  readonly mismatches?: readonly PageMismatch[];
  readonly shaders?: readonly PageShader[];
  readonly listings?: readonly PageListing[];
}

/** A row of the table: a scene, a pipeline or a finding. */
export interface PageScene {
  readonly name: string;
  readonly summary?: string;
  readonly results: readonly PageResult[];
}

export interface PageColumn {
  /** Its first line names the backend, and the others the device. Neighbours with the same lines share them. */
  readonly head: readonly string[];
  /** Below the head: the compiler and its version. */
  readonly subhead?: readonly string[];
  /** The least that tells it from the others. */
  readonly label: string;
  readonly description: string;
}

export interface PageData {
  /** What a row is. */
  readonly noun: string;
  readonly columns: readonly PageColumn[];
  /** Those with a fault come first. */
  readonly scenes: readonly PageScene[];
  readonly causes: readonly string[];
  readonly texts: readonly string[];
  readonly pictures: readonly PackedPicture[];
  /** Gzipped, in base64. */
  readonly texels: readonly string[];
}
