// Sizes of explicitly laid-out types.
import type { Constants } from './constants.js';
import { Decoration } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvModule } from './module.js';

export interface MatrixLayout {
  readonly stride: number | undefined;
  readonly rowMajor: boolean;
}

const POINTER_BYTES = 8;

export function matrixLayoutOf({ decorations }: SpirvModule, struct: Id, member: number): MatrixLayout {
  const stride = decorations.value(struct, Decoration.MatrixStride, member);
  return { stride, rowMajor: decorations.has(struct, Decoration.RowMajor, member) };
}

/** Bytes up to the end of the last scalar, with one element in a runtime array. Padding after it is not counted. */
export function byteSize(module: SpirvModule, root: Id, constants: Constants, layout?: MatrixLayout): number {
  const { decorations } = module;
  const structSizes = new Map<Id, number>();

  function memberEnd(struct: Id, member: Id, index: number): number {
    const size = sizeOf(member, matrixLayoutOf(module, struct, index));
    return (decorations.value(struct, Decoration.Offset, index) ?? 0) + size;
  }

  function sizeOf(id: Id, matrix?: MatrixLayout): number {
    const type = module.type(id);
    switch (type.kind) {
      case 'int':
      case 'float':
        return type.bits / 8;
      case 'vector':
        return type.count * sizeOf(type.element);
      case 'matrix': {
        const scalar = sizeOf(module.childType(type.element));
        const rows = sizeOf(type.element) / scalar;
        const [vectors, width] = matrix?.rowMajor ? [rows, type.count] : [type.count, rows];
        return (vectors - 1) * (matrix?.stride ?? width * scalar) + width * scalar;
      }
      case 'array': {
        const element = sizeOf(type.element, matrix);
        const stride = decorations.value(id, Decoration.ArrayStride) ?? element;
        return (constants.arrayLength(type.length) - 1) * stride + element;
      }
      case 'runtime-array':
        return sizeOf(type.element, matrix);
      case 'struct': {
        const size =
          structSizes.get(id) ?? type.members.reduce((end, member, at) => Math.max(end, memberEnd(id, member, at)), 0);
        structSizes.set(id, size);
        return size;
      }
      case 'pointer':
        return POINTER_BYTES;
      default:
        return 0;
    }
  }

  return sizeOf(root, layout);
}
