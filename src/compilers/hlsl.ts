// HLSL to SPIR-V, by glslang or by DXC. Both get the same entry points and the same bindings.
import { UserError } from '../base/errors.js';
import type { SourceText } from '../interface/source.js';
import type { Cache } from './cache.js';
import type { Compiled } from './compilers.js';
import { compileWithDxc } from './dxc.js';
import { findEntries } from './entry-points.js';
import { gatherUnit, withoutComments } from './includes.js';
import { compileWithGlslang, preprocessHlsl } from './shaderc.js';
import type { ShaderSource } from './source.js';
import { CompilerError } from './tool.js';
import type { RegisterShifts } from './worker/protocol.js';

const SHIFTS: RegisterShifts = { t: 100, s: 200, u: 300 };

/** Direct3D numbers each class of register on its own and Vulkan does not, so `b0` and `t0` would share a binding. */
export function shiftsFor(text: string): RegisterShifts | undefined {
  const code = withoutComments(text);
  // glslang would shift the bindings that the user chose, too.
  if (/\bvk::binding\b/.test(code)) return undefined;
  const classes = new Map<string, string>();
  const registers = code.toLowerCase().matchAll(/\bregister\s*\(\s*([btsu])(\d+)\s*(?:,\s*space(\d+))?/g);
  for (const [, kind = '', number, space = '0'] of registers) {
    const binding = `${space} ${number}`;
    if ((classes.get(binding) ?? kind) !== kind) return SHIFTS;
    classes.set(binding, kind);
  }
  return undefined;
}

function frontEndOf({ frontEnd }: ShaderSource): NonNullable<ShaderSource['frontEnd']> {
  const name = frontEnd ?? (process.env.INTERSTAGE_HLSL || 'glslang');
  if (name === 'glslang' || name === 'dxc') return name;
  throw new UserError(`INTERSTAGE_HLSL must be glslang or dxc, not "${name}"`);
}

export async function compileHlsl(cache: Cache, source: ShaderSource, text: SourceText): Promise<Compiled[]> {
  const byDxc = frontEndOf(source) === 'dxc';
  const unit = gatherUnit(text, source);
  // Macros and conditionals may decide which entry points and registers there are.
  const expanded =
    text.text.includes('#') || Object.keys(source.defines ?? {}).length > 0
      ? await preprocessHlsl(cache, source, unit).catch((error: unknown) => {
          // What glslang's preprocessor refuses is still for DXC to judge.
          if (byDxc && error instanceof CompilerError) return unit.files.map((file) => file.text).join('\n');
          throw error;
        })
      : text.text;
  const shifts = shiftsFor(expanded);
  const automaticBindings = !/\bregister\s*\(|\bvk::binding\b/.test(withoutComments(expanded));
  return Promise.all(
    findEntries(expanded, source).map(async (entry): Promise<Compiled> => {
      const code = await (byDxc ? compileWithDxc : compileWithGlslang)(cache, source, unit, entry, shifts);
      return {
        language: 'hlsl',
        dialect: 'spirv',
        code,
        source: text,
        entry,
        preprocessed: expanded,
        automaticBindings,
      };
    }),
  );
}
