#!/usr/bin/env node
// Starts the bundled command line, with the bytecode that V8 made for the same command before. It runs as CommonJS.
import './ahead.js';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { optimizeLater } from '../base/engine.js';
import { cacheDirectory } from '../compilers/environment.js';
import { readSealed, writeSealed } from '../compilers/sealed.js';
import { EXIT } from './exit.js';

/** Of the bundle's text, which V8 itself tells from another only by its length. The bundler fills it in. */
declare const BUNDLE_DIGEST: string;

/** Past this many seconds, a run does not notice the time that saving takes. */
const LONG_RUN = 2;
/** Bytecode is saved again only if the run compiled this much more. */
const GROWTH = 1.1;

const bundle = join(__dirname, 'main.cjs');
const [command = '', ...rest] = process.argv.slice(2);
const caches = /^[a-z-]+$/.test(command) && !rest.includes('--no-cache');
// A new build takes the place of the old one's file, so they do not pile up.
const installation = createHash('sha256').update(`${bundle} ${process.execPath}`).digest('hex').slice(0, 16);
const path = join(cacheDirectory(), 'bytecode', `${installation}-${command}`);
const seal = `${BUNDLE_DIGEST} ${process.version} ${process.arch}`;

// The other commands spend their time in this process, and on many pipelines they would take half as long again.
if (command === 'run') optimizeLater();
const cachedData = caches ? readSealed(path, seal) : undefined;
const source = `(function (require, __filename) {${readFileSync(bundle, 'utf8')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
const saved = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0);

// At the end, because V8 compiles a function when it is first called.
process.on('exit', (code) => {
  if (!caches || code > EXIT.fault || (saved > 0 && process.uptime() < LONG_RUN)) return;
  const bytecode = script.createCachedData();
  if (bytecode.length > saved * GROWTH) writeSealed(path, seal, bytecode);
});
script.runInThisContext()(require, bundle);
