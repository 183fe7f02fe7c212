import type { PipelineConstant, ShaderModule } from '../../interface/module.js';
import type { SourceText } from '../../interface/source.js';
import { type Analysis, analyse, ioStructs, staleStructs } from './analyse.js';
import { indexOf } from './attributes.js';
import { rewriteMsl } from './rewrite.js';
import { attributeOf, type EntrySyntax, type StructSyntax } from './syntax.js';

/** A constant has a default where the source asks whether it is defined. SPIRV-Cross calls the one behind `x` `x_tmp`. */
function readConstants({ unit, root }: Analysis): PipelineConstant[] {
  const optional = new Set<string | undefined>();
  unit.tokens.forEach(({ text }, index) => {
    if (text === 'is_function_constant_defined') optional.add(unit.tokens[index + 2]?.text);
  });
  return unit.globals.flatMap((global) => {
    const attribute = attributeOf(global, 'function_constant');
    if (!attribute) return [];
    const environment = root.enter(global.scope);
    const type = environment.typeOf(global);
    if (type.kind !== 'vector' || type.width > 1) return [];
    const hasDefault = optional.has(global.name);
    const stem = global.name.replace(/_tmp$/, '');
    const name = hasDefault && global.scope.values.has(stem) ? stem : global.name;
    return [{ name, id: indexOf(attribute, global, environment), scalar: type.scalar, hasDefault }];
  });
}

/** Only the entry point's own body is searched: a helper may be called by other entry points alone. */
function requiredIn({ unit }: Analysis, { body }: EntrySyntax, constants: readonly PipelineConstant[]): string[] {
  const names = constants.filter(({ hasDefault }) => !hasDefault).map(({ name }) => name);
  if (names.length === 0) return [];
  const words = new Set(
    unit.tokens
      .slice(body.from, body.to)
      .filter((_, at) => unit.tokens[body.from + at - 1]?.text !== '.')
      .map(({ text }) => text),
  );
  return names.filter((name) => words.has(name));
}

/** Whether a struct that is no entry point's IO has its attributes for another reason than that they were left behind. */
function isMeant({ unit, entries }: Analysis, { name, span }: StructSyntax): boolean {
  // Another file that includes the header may use it.
  if (unit.source.headers?.some(({ start, end }) => start <= span.start && span.start < end)) return true;
  // SPIRV-Cross keeps a mesh's built-ins in these, and keeps a vertex function's result when rasterization is off.
  if (name.startsWith('gl_MeshPer')) return true;
  return entries.some(
    ({ entryPoint, syntax: { keyword } }) =>
      keyword === 'vertex' && entryPoint.outputs.length === 0 && name === `${entryPoint.name}_out`,
  );
}

/** `specialization` has the values of function constants, by their indices. */
export function readMsl(source: SourceText, specialization?: ReadonlyMap<number, number>): ShaderModule<string> {
  const analysis = analyse(source);
  const { entries, model, root } = analysis;
  const constants = readConstants(analysis);
  const specialized = specialization?.size ? analyse(source, specialization).entries : [];
  entries.forEach(({ entryPoint, syntax }, index) => {
    const requiredConstants = requiredIn(analysis, syntax, constants);
    const decided = specialized[index]?.entryPoint;
    // A rewrite knows an entry point by its identity.
    Object.assign(entryPoint, { requiredConstants }, decided && { specialized: { ...decided, requiredConstants } });
  });
  return {
    dialect: 'msl',
    file: source.file,
    code: source.text,
    entryPoints: entries.map((entry) => entry.entryPoint),
    constants,
    leftovers: staleStructs(analysis, ioStructs(analysis)).flatMap((syntax) => {
      if (isMeant(analysis, syntax)) return [];
      const type = root.struct(syntax);
      return type.kind === 'struct' ? [model.struct(type, 'data')] : [];
    }),
    rewrite: (plans) => rewriteMsl(analysis, plans),
  };
}
