// Function constants, which the stand-in writes into the source before it compiles it.
import type { Analysis } from '../../../src/dialects/msl/analyse.js';
import { indexOf } from '../../../src/dialects/msl/attributes.js';
import { attributeOf, type Declarator, type EntrySyntax, type Range } from '../../../src/dialects/msl/syntax.js';
import { ShaderError } from '../../../src/interface/shader-error.js';
import type { Scalar } from '../../../src/interface/types.js';

/** Each type's name in MSL, and that of the integer which holds its bits. */
const TYPES: Readonly<Partial<Record<Scalar, readonly [string, string]>>> = {
  bool: ['bool', 'uchar'],
  i8: ['char', 'uchar'],
  u8: ['uchar', 'uchar'],
  i16: ['short', 'ushort'],
  u16: ['ushort', 'ushort'],
  f16: ['half', 'ushort'],
  i32: ['int', 'uint'],
  u32: ['uint', 'uint'],
  f32: ['float', 'uint'],
  i64: ['long', 'ulong'],
  u64: ['ulong', 'ulong'],
};

export interface FunctionConstant {
  readonly declarator: Declarator;
  /** A C++ expression; absent where no value was set. */
  readonly value?: string;
}

/** `lines` are the library's: for each value that was set, its index, its type and its bits. */
export function functionConstants({ unit, root }: Analysis, lines: string): FunctionConstant[] {
  const given = new Map(
    lines
      .split('\n')
      .map((line) => line.split(' '))
      .map(([index, ...rest]) => [index, rest]),
  );
  return unit.globals.flatMap((declarator) => {
    const attribute = attributeOf(declarator, 'function_constant');
    if (!attribute) return [];
    const environment = root.enter(declarator.scope);
    const [typeName, bits] = given.get(String(indexOf(attribute, declarator, environment))) ?? [];
    if (!typeName) return [{ declarator }];
    const type = environment.typeOf(declarator);
    const [name, integer] = (type.kind === 'vector' && type.width === 1 && TYPES[type.scalar]) || [];
    if (name !== typeName) {
      const reason = `the function constant \`${declarator.name}\` was given a value of type ${typeName}`;
      throw new ShaderError('compile-failed', reason, declarator.span);
    }
    // The lines come from the process that runs shaders, so only a number may pass from them into C++.
    return [{ declarator, value: `as_type<${name}>(${integer}(${BigInt(bits ?? 0)}ul))` }];
  });
}

/** A constant must be set unless the source asks whether it is, or only other entry points use it. */
export function checkConstantsSet(
  { unit }: Analysis,
  constants: readonly FunctionConstant[],
  entry: EntrySyntax,
): void {
  const others = unit.entries.filter((each) => each !== entry);
  for (const { declarator, value } of constants) {
    if (value !== undefined) continue;
    const outside = (at: number, { from, to }: Range): boolean => at < from || at >= to;
    const uses = unit.tokens.flatMap(({ text }, at) =>
      text === declarator.name && at !== declarator.nameAt ? [at] : [],
    );
    if (uses.some((at) => unit.tokens[at - 2]?.text === 'is_function_constant_defined')) continue;
    if (uses.some((at) => others.every(({ range }) => outside(at, range)))) {
      throw new ShaderError(
        'compile-failed',
        `the function constant \`${declarator.name}\` has no value`,
        declarator.span,
      );
    }
  }
}
