// Joins tsc's output into one file for each of our processes, since Node takes about a millisecond to load a module.
// The exports stay as tsc wrote them. A module that is imported on demand is still run only on demand.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const COMMAND = 'dist/src/cli/main';
const PAGE = 'dist/src/report/page';
const CHILDREN = [
  'dist/src/compilers/worker/main',
  'dist/runners/vulkan/main',
  'dist/runners/metal/main',
  'dist/runners/metal/stand-in/executor',
];

const COMMON = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // These find binaries beside their own files.
  external: ['koffi', 'naga-wasm', 'sharp', 'webgpu'],
  legalComments: 'none',
  // Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'error',
};

// A process starts sooner if it never needs Node's loader of ES modules.
const COMMON_JS = {
  ...COMMON,
  format: 'cjs',
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
};

const files = (name, extension) => ({ entryPoints: [`${name}.js`], outfile: `${name}.${extension}` });

/** The licences of the packages whose code the bundles hold. */
function notices(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file)))].join('\n\n');
  });
}

const results = await Promise.all([
  // Code from V8's cache cannot call `import()`, so it becomes `require`.
  build({ ...COMMON_JS, ...files(COMMAND, 'cjs'), supported: { 'dynamic-import': false } }),
  ...CHILDREN.map((name) => build({ ...COMMON_JS, ...files(name, 'cjs') })),
  // The `webgpu` package is an ES module and nothing else.
  build({ ...COMMON, ...files('dist/runners/dawn/main', 'mjs'), format: 'esm' }),
  // The script of the HTML report.
  build({
    ...COMMON,
    platform: 'browser',
    target: 'es2023',
    format: 'esm',
    entryPoints: [`${PAGE}/main.js`],
    outfile: `${PAGE}/bundle.js`,
  }),
]);
writeFileSync('dist/src/bundled-licenses.txt', notices(results).join('\n\n'));

const digest = createHash('sha256').update(readFileSync(`${COMMAND}.cjs`));
await build({
  ...COMMON_JS,
  entryPoints: ['dist/src/cli/launch.js'],
  outfile: 'dist/src/cli/bin.cjs',
  define: { ...COMMON_JS.define, BUNDLE_DIGEST: JSON.stringify(digest.digest('hex')) },
});
