// What a run's JSON report must hold to be read back.
import * as z from 'zod';
import type { DiagnosticCode } from '../interface/diagnostic.js';
import { STAGES, type TargetName } from '../interface/module.js';
import type { Channel } from '../job/formats.js';
import { BACKENDS } from '../job/runner.js';
import { MOST_SHARDS, STATUSES } from './result.js';

const [text, number, status, backend] = [z.string(), z.number(), z.enum(STATUSES), z.enum(BACKENDS)];
const device = z.object({ name: text, kind: z.enum(['hardware', 'software', 'stand-in']), driver: text });
const compiler = z.object({ name: text, version: text });
const tally = { compared: number, wrong: number };
const sample = { expected: text, actual: text };
/** A word that is only shown. A later version may know more of them. */
const word = <Word extends string>(): z.ZodType<Word> => z.custom<Word>((each) => typeof each === 'string');
const code = word<DiagnosticCode>();
const stage = z.enum(STAGES);
const rows = z.array(
  z.object({ path: text, type: text, place: text, interpolation: text, codes: z.array(code).optional() }),
);
const rectangle = z.object({ x: number, y: number, width: number, height: number });
const source = z.object({ file: text, source: text, firstLine: number.optional() });
const channelName = z.enum(['r', 'g', 'b', 'a', 'depth', 'stencil']);

const values = z.object({
  texel: z.object({
    bytes: number,
    channels: z.array(z.object({ name: channelName, type: word<Channel['type']>(), bits: number, offset: number })),
  }),
  size: z.tuple([number, number, number]),
  rect: rectangle.optional(),
  layer: number.optional(),
  file: text.regex(/\.texels\.gz$/).optional(),
  color: z.partialRecord(channelName, text).optional(),
  normalized: z.boolean().optional(),
});

const place = { file: text, stage: stage.nullable(), line: number.nullable() };
const diagnostic = z.object({
  severity: z.enum(['error', 'warning']),
  code,
  message: text,
  target: word<TargetName>(),
  ...place,
  location: number.nullable(),
  path: text.nullable(),
  rule: text.nullable(),
  cause: text.nullable(),
  remedy: text,
  excerpts: z.array(
    z.object({ ...place, column: number.nullable(), length: number.nullable(), source: text.nullable(), label: text }),
  ),
});

const mismatch = z.object({
  label: text,
  line: number.optional(),
  message: text,
  buffer: z
    .object({
      ...tally,
      samples: z.array(z.object({ index: number, offset: number, pixel: text.optional(), ...sample })),
    })
    .optional(),
  image: z
    .object({
      ...tally,
      width: number,
      height: number,
      bounds: rectangle.optional(),
      values: values.optional(),
      samples: z.array(z.object({ x: number, y: number, ...sample })),
      files: z.partialRecord(z.enum(['expected', 'actual', 'difference']), text.regex(/\.png$/)),
    })
    .optional(),
});

const shader = source.extend({
  command: number,
  line: number.optional(),
  stage,
  entryPoint: text,
  ran: text,
  outcome: z.enum(['ran', 'refused', 'not-run']).optional(),
  origin: source.optional(),
  inputs: rows,
  outputs: rows,
});

/** Only the fields that every version 1 report has are demanded. */
export const report = z.object({
  version: z.literal(1),
  results: z.array(
    z.looseObject({
      scene: text,
      backend,
      status,
      message: text,
      device,
      compiler: compiler.optional(),
      missingTool: z.boolean().optional(),
      summary: text.optional(),
      duration: number.default(0),
      expected: status.optional(),
      fault: z.boolean().optional(),
      repeat: text.optional(),
      line: number.optional(),
      output: text.optional(),
      attempts: z.array(status).optional(),
      mismatches: z.array(mismatch).optional(),
      unmet: number.optional(),
      otherBackend: z.boolean().optional(),
      diagnostics: z.array(diagnostic).optional(),
      shaders: z.array(shader).optional(),
      unread: z.array(source).optional(),
    }),
  ),
  backends: z.array(z.object({ backend, device, validation: z.boolean() })).default([]),
  compilers: z.array(compiler).optional(),
  planned: number.optional(),
  stopped: z.enum(['interrupted', 'bail']).optional(),
  shard: z.object({ index: z.int().min(1), count: z.int().min(1).max(MOST_SHARDS), suite: text }).optional(),
  missing: z.array(text).optional(),
  merged: z.array(text).optional(),
  started: text.default(''),
  duration: number.default(0),
});
