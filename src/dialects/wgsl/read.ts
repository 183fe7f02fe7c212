import type { ShaderModule } from '../../interface/module.js';
import type { SourceText } from '../../interface/source.js';
import { leftoverStructs } from '../text/structs.js';
import { blameExtension } from './extensions.js';
import { WgslInterface } from './interface.js';
import { globalsOf } from './parse.js';
import { constantOf } from './resources.js';
import { rewriteWgsl } from './rewrite.js';

function read(source: SourceText): ShaderModule<string> {
  const module = new WgslInterface(source);
  const entryPoints = [...module.entries.keys()];
  const structs = [...module.structs].sort(([a], [b]) => a.start - b.start).map(([, struct]) => struct);
  return {
    dialect: 'wgsl',
    file: source.file,
    code: source.text,
    entryPoints,
    constants: globalsOf(module.unit, 'override').map((override) => constantOf(module.resolver, override)),
    leftovers: leftoverStructs(structs, entryPoints),
    strays: module.strays,
    rewrite: (plans) => rewriteWgsl(module, plans),
  };
}

/** Reads declarations, legal as IO or not. Function bodies are parsed, but not type-checked. */
export function readWgsl(source: SourceText): ShaderModule<string> {
  try {
    return read(source);
  } catch (error) {
    throw blameExtension(source, error);
  }
}
