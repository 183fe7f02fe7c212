// Checks that imports run one way: `node scripts/check-layers.js [ROOT]`. Biome's noImportCycles finds circles of files.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Everything directly in src/. Each imports only from itself and from those above it. */
const LAYERS = [
  'base',
  'interface',
  'job',
  'backends',
  'dialects',
  'targets',
  'legalize',
  'compilers',
  'translate',
  'prepare',
  'compare',
  'scene',
  'amber',
  'harness',
  'captures',
  'probe',
  'sweep',
  'diff',
  'report',
  'api',
  'cli',
  'index',
];

/** The layers that a runner may import. The first folder that matches decides. */
const RUNNERS = [
  { folder: 'runners/metal/stand-in/', layers: ['base', 'interface', 'job', 'dialects', 'targets'] },
  { folder: 'runners/', layers: ['job'] },
];

/** The path in `from './a.js'`, `import './a.js'`, `import('./a.js')` or `require('./a.js')`. */
const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]*['"`](\.\.?\/[^'"`]*)/g;

const root = process.argv[2] ?? fileURLToPath(new URL('..', import.meta.url));
const layerOf = (path) => /^src\/([^/.]+)/.exec(path)?.[1];

function problemsOf(file) {
  const own = layerOf(file);
  if (own && !LAYERS.includes(own)) return [`${file}: add '${own}' to LAYERS in scripts/check-layers.js`];
  const runner = RUNNERS.find(({ folder }) => file.startsWith(folder));
  const allowed = runner?.layers ?? LAYERS.slice(0, LAYERS.indexOf(own) + 1);
  return [...readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)]
    .map(([, path]) => posix.join(posix.dirname(file), path))
    .filter((path) => !allowed.includes(layerOf(path)) && !(runner && path.startsWith('runners/')))
    .map((path) => `${file}: may not import ${path}`);
}

const problems = ['src', 'runners']
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((name) => join(top, name)))
  .filter((file) => /\.[cm]?[jt]s$/.test(file))
  .map((file) => file.replaceAll(sep, '/'))
  .sort()
  .flatMap(problemsOf);

for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
