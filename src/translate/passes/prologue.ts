// Code that runs before an entry point's own.
import { addFunction, type Builder } from '../../dialects/spirv/builder.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { storePointSize } from '../../dialects/spirv/point-size.js';

export function runFirst(module: SpirvModule, entry: SpirvEntryPoint, write: (code: Builder) => void): void {
  const inner = entry.function;
  module.names.set(inner, 'inner');
  entry.function = addFunction(module, {}, (code) => {
    write(code);
    code.call(inner);
    return undefined;
  });
}

/** A point whose size is not written is one pixel on WebGPU, and undefined on Metal and Vulkan. */
export function writePointSize(module: SpirvModule, entry: SpirvEntryPoint): void {
  runFirst(module, entry, (code) => storePointSize(code, entry));
}
