// What can be asked of the bytes that a job reads back, and what is said when they differ.
import type { ChannelName, TexelLayout } from '../job/formats.js';
import type { Rectangle, Triple } from '../job/job.js';
import type { ElementLayout, Value } from './fields.js';

/** Two values are equal if they differ by at most `absolute` + `relative` * |expected|. NaN equals NaN alone. */
export interface Tolerance {
  readonly absolute: number;
  readonly relative: number;
  /** `relative` is a part of |actual| instead. */
  readonly ofActual?: boolean;
  /** Floats are also equal if they are at most so many steps apart, among the floats of their field's width. */
  readonly ulps?: number;
}

export const EXACT: Tolerance = { absolute: 0, relative: 0 };

/** Actual on the left. An actual NaN meets no expectation but that it equal NaN. */
export type Comparator = 'equal' | 'not-equal' | 'less' | 'less-equal' | 'greater' | 'greater-equal';

interface Subject {
  /** The index in the script of the `read-buffer` or `read-image` command whose bytes are judged. */
  readonly read: number;
  /** What the user calls the buffer or the image. */
  readonly label: string;
  readonly line?: number;
}

/** Where the values are an image's texels, so that a wrong one can be named by its pixel. */
export interface ImageShape {
  readonly size: Triple;
  /** One for each field of the layout. */
  readonly channels: readonly ChannelName[];
}

/** Stored values, field by field from `offset`. Expected floats are first rounded to their field's width. */
export interface ValuesExpectation extends Subject {
  readonly kind: 'values';
  readonly layout: ElementLayout;
  readonly image?: ImageShape;
  /** In bytes; an element starts here. */
  readonly offset: number;
  readonly comparator: Comparator;
  readonly values: readonly Value[];
  /** The values are not rounded first, so a field may be unable to equal one. */
  readonly unrounded?: boolean;
  /** For `equal` and `not-equal`. */
  readonly tolerance: Tolerance;
}

/** The bytes as tightly packed texels, whether an image or a buffer gave them. */
export interface Region {
  readonly texel: TexelLayout;
  readonly size: Triple;
  /** The array layer or depth slice. Default: all of them. */
  readonly layer?: number;
  /** Default: the whole width and height. */
  readonly rect?: Rectangle;
}

export interface TexelTolerance {
  /** A channel that is left out must be exact. */
  readonly tolerance: Readonly<Partial<Record<ChannelName, Tolerance>>>;
  /** How many pixels may be wrong. Default: none. */
  readonly allowedPixels?: number;
}

/** One colour over a region. */
export interface ColorExpectation extends Subject, Region, TexelTolerance {
  readonly kind: 'color';
  /** A channel that is left out, or that the format lacks, is not compared. */
  readonly color: Readonly<Partial<Record<ChannelName, Value>>>;
  /** The colour and the tolerances are what a shader would read (0 to 1 for unorm), not stored values. */
  readonly normalized?: boolean;
}

/** A PNG that holds the whole image, layers one below another. */
export interface PictureExpectation extends Subject, Region, TexelTolerance {
  readonly kind: 'picture';
  /** The `expected-images` folder, outside which nothing is written. */
  readonly folder: string;
  /** Relative to `folder`. */
  readonly file: string;
}

/** Two reads of one size. */
export interface PairExpectation extends Subject {
  readonly kind: 'pair';
  /** Its `layout` is given where its fields are of other types. They have the same places and widths. */
  readonly other: Omit<Subject, 'line'> & { readonly layout?: ElementLayout };
  readonly layout: ElementLayout;
  readonly image?: ImageShape;
  /**
   * - `bytes`: they are the same, padding included.
   * - `values`: each pair of stored values is within `limit`, or within `ulps`.
   * - `rmse`: the root mean square of the differences of stored values is at most `limit`.
   * - `histogram-emd`: in each 8-bit channel, the earth mover's distance between the histograms, as a fraction of
   *   256 bins, is at most `limit`.
   */
  readonly measure: 'bytes' | 'values' | 'rmse' | 'histogram-emd';
  readonly limit: number;
  readonly ulps?: number;
}

export type Expectation = ValuesExpectation | ColorExpectation | PictureExpectation | PairExpectation;

/** Values are text, since JSON holds neither NaN nor 64-bit integers. */
export interface BufferDifference {
  readonly compared: number;
  readonly wrong: number;
  /** The first few. `offset` is in bytes. In an image, `pixel` is such as `(3, 1).g`, with any layer after Y. */
  readonly samples: readonly { index: number; offset: number; pixel?: string; expected: string; actual: string }[];
}

/** What was compared, of which a picture may be only a likeness. The texel's channels are listed red first. */
export interface ImageValues extends Region {
  /** The path of the texels that came back, gzipped. Absent where the actual picture is those bytes. */
  readonly file?: string;
  /** For one colour: the value of each channel that was compared. Otherwise the expected picture has the values. */
  readonly color?: Readonly<Partial<Record<ChannelName, string>>>;
  /** The colour is what a shader would read. */
  readonly normalized?: boolean;
}

export interface ImageDifference {
  readonly width: number;
  /** Of all the layers, one below another. */
  readonly height: number;
  readonly compared: number;
  readonly wrong: number;
  /** The smallest rectangle around the wrong pixels. */
  readonly bounds?: Rectangle;
  /** The first few. */
  readonly samples: readonly { x: number; y: number; expected: string; actual: string }[];
  /**
   * Paths of RGBA PNGs. They hold stored values for formats of 8 bits a channel, and a likeness for others. They have 8
   * bits a channel, unless the expected image has 16.
   */
  readonly files: { readonly expected?: string; readonly actual?: string; readonly difference?: string };
  /** Absent where no picture was written. */
  readonly values?: ImageValues;
}

/** An expectation that was not met. Plain data, fit for a JSON report. */
export interface Mismatch {
  readonly label: string;
  readonly line?: number;
  readonly message: string;
  readonly buffer?: BufferDifference;
  readonly image?: ImageDifference;
}
