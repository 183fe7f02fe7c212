// Reads lists of children's process ids, and ends the last list's when its input closes: see `postGuard`.
import { createInterface } from 'node:readline';
import { end } from './process-tree.js';

let last = '[]';
for await (const line of createInterface({ input: process.stdin })) last = line;
for (const id of JSON.parse(last)) end(id);
