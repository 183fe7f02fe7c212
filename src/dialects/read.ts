import type { Code, ShaderModule } from '../interface/module.js';
import { type Readable, traitsOf } from './dialects.js';

const specializations = new WeakMap<ShaderModule, Readable['specialization']>();

/** Throws a ShaderError for what cannot be read. */
export async function readModule(readable: Readable, file: string): Promise<ShaderModule> {
  const module = await traitsOf(readable).read(readable, file);
  specializations.set(module, readable.specialization);
  return module;
}

/** Reads what a module has been rewritten to. */
export function rereadModule(module: ShaderModule, code: Code): Promise<ShaderModule> {
  const automaticBindings = module.entryPoints.some((each) => each.automaticBindings);
  const specialization = specializations.get(module);
  return readModule({ dialect: module.dialect, code, specialization, automaticBindings }, module.file);
}
