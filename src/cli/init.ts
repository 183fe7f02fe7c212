import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../base/errors.js';
import { displayPath, isInside, packagePath } from '../base/files.js';
import { writeInside } from '../base/output.js';
import { printable } from '../report/style.js';
import { quote } from './quote.js';

const DEFAULT_FOLDER = 'scenes';
const SCHEMA = 'scene.schema.json';

const SHADER = `struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) tint: vec2f,
  @location(3) @interpolate(flat) level: u32,
}

// One triangle that covers the image.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Varyings {
  let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
  return Varyings(vec4f(corner, 0.0, 1.0), vec2f(1.0, 0.6), 51u);
}

@fragment
fn paint(varyings: Varyings) -> @location(0) vec4f {
  return vec4f(varyings.tint, f32(varyings.level) / 255.0, 1.0);
}
`;

const sceneText = (schema: string): string => `# yaml-language-server: $schema=${schema}
summary: What the vertex stage writes reaches the fragment stage
images:
  color: { format: rgba8unorm, size: [64, 64] }
steps:
  - draw:
      shaders: [first.wgsl]
      targets: [color]
      vertices: 3
  # To hold it to a picture, put \`matches: first.png\` in place of \`color: [...]\` and run once with --update.
  - expect: { image: color, color: [255, 153, 51, 255], tolerance: 1 }
`;

/** The project's own copy, which moves with the project and follows its upgrades. */
function findSchema(folder: string): string | undefined {
  if (isInside(packagePath(), folder)) return packagePath(SCHEMA);
  const installed = join(folder, 'node_modules', 'interstage', SCHEMA);
  if (existsSync(installed)) return installed;
  return folder === dirname(folder) ? undefined : findSchema(dirname(folder));
}

function init(folder: string = DEFAULT_FOLDER): void {
  const found = findSchema(resolve(folder));
  const schema = found ?? join(folder, SCHEMA);
  const way = relative(folder, schema).replaceAll(sep, '/');
  const files = new Map([
    [join(folder, 'first.scene.yaml'), sceneText(way.startsWith('../') ? way : `./${way}`)],
    [join(folder, 'first.wgsl'), SHADER],
  ]);
  const taken = [...files.keys()].find((file) => existsSync(file));
  if (taken) throw new UserError(`${displayPath(taken)} is there already; init overwrites nothing`);
  if (!found && !existsSync(schema)) files.set(schema, readFileSync(packagePath(SCHEMA), 'utf8'));
  writeInside([...files].map(([path, content]) => ({ folder, path, content })));
  for (const file of files.keys()) console.log(printable(`Wrote ${displayPath(file)}`));
  const shown = displayPath(folder) || '.';
  console.log(printable(`Run it with: npx interstage run${shown === DEFAULT_FOLDER ? '' : ` ${quote(shown)}`}`));
}

export function define(command: Command): void {
  command.argument('[folder]', `where the scene goes (default: ${DEFAULT_FOLDER}/)`).action((folder) => init(folder));
}
