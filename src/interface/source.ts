export interface SourceText {
  readonly file: string;
  readonly text: string;
  /** Where includes or defines were pasted in: for each line of `text`, the line of `file` that it stands for. */
  readonly lines?: readonly number[];
  /** The parts of `text` that were pasted in from headers, which other files may share. */
  readonly headers?: readonly Pick<Span, 'start' | 'end'>[];
}

/** `start` and `end` index `source.text`. */
export interface Span {
  readonly source: SourceText;
  readonly start: number;
  readonly end: number;
}

export interface Position {
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  readonly lineText: string;
}

const lineStarts = new WeakMap<SourceText, number[]>();

function startsOf(source: SourceText): number[] {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0, ...Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    lineStarts.set(source, starts);
  }
  return starts;
}

export function positionOf({ source, start }: Span): Position {
  const starts = startsOf(source);
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= start) low = middle;
    else high = middle;
  }
  const from = starts[low] ?? 0;
  return {
    line: source.lines?.[low] ?? low + 1,
    column: start - from + 1,
    lineText: source.text.slice(from, starts[high]).trimEnd(),
  };
}
