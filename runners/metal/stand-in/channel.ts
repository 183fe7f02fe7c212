// The messages between the supervisor and its executor. Each is its length and then its value, as V8 serializes it.
import { serialize } from 'node:v8';
import type { Outcome } from '../../../src/job/job.js';
import type { DeviceReport } from '../../../src/job/runner.js';
import type { Question } from './host.js';

/** The supervisor sends jobs, and an `Answer` to each question. */
export type ExecutorMessage =
  | { readonly kind: 'ready'; readonly report: DeviceReport }
  | { readonly kind: 'question'; readonly question: Question }
  /** One that `retires` has grown too large to take another job. */
  | { readonly kind: 'outcome'; readonly outcome: Outcome; readonly retires: boolean }
  /** It has no device, or has met a bug of ours. */
  | { readonly kind: 'failed'; readonly reason: string };

export const HEADER_BYTES = 6;

export function encode(message: unknown): Buffer {
  const body = serialize(message);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUIntLE(body.length, 0, HEADER_BYTES);
  return Buffer.concat([header, body]);
}

export function lengthIn(header: Buffer): number {
  return header.readUIntLE(0, HEADER_BYTES);
}
