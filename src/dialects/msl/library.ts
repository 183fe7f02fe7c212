// The types of Metal's standard library, which we know without reading its headers.
import { ShaderError } from '../../interface/shader-error.js';
import type { NamePart } from './syntax.js';
import type { Resolver } from './types.js';
import { arrayType, type MslOpaque, type MslType, matrixType, numericType, vectorType } from './types.js';

const CLASSES =
  /^(void|sampler|(texture|depth)\w+|interpolant|patch_control_point|mesh|mesh_grid_properties|imageblock)$/;

/** The structs of tessellation factors: so many halves, which are no stage's record. */
const FACTORS = new Map([
  ['MTLTriangleTessellationFactorsHalf', 4],
  ['MTLQuadTessellationFactorsHalf', 6],
]);

/** The type that is argument `index` of a class of the library. */
export function typeArgument({ arguments: given, environment }: MslOpaque, index: number): MslType | undefined {
  const tokens = given[index];
  return tokens?.[0] && environment?.typeIn(tokens, tokens[0]);
}

export function libraryType({ token, arguments: given = [] }: NamePart, environment: Resolver): MslType {
  const name = token.text;
  const numeric = numericType(name);
  if (numeric) return numeric;
  const element = (): MslType => environment.typeIn(given[0] ?? [], token);
  const count = (index: number): number => environment.count(given[index] ?? [], token);
  if (name === 'array') return arrayType(element(), count(1), false);
  if (name === 'atomic' || name === 'uniform') return element();
  if (name === 'vec' || name === 'packed_vec' || name === 'matrix') {
    const type = element();
    const [width, rows] = [count(1), count(given.length > 2 ? 2 : 1)];
    if (type.kind !== 'vector' || type.width > 1 || Math.min(width, rows) < 1 || Math.max(width, rows) > 4) {
      throw new ShaderError('syntax', `\`${name}\` takes a scalar type and sizes up to 4`, token);
    }
    return name === 'matrix' ? matrixType(type.scalar, width, rows) : vectorType(type.scalar, width, name !== 'vec');
  }
  const halves = FACTORS.get(name);
  if (halves) return { kind: 'opaque', name, arguments: [], layout: { size: 2 * halves, alignment: 2 } };
  const fault = CLASSES.test(name) ? undefined : new ShaderError('syntax', `unknown type \`${name}\``, token);
  return { kind: 'opaque', name, arguments: given, environment, fault };
}
