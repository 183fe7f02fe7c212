// Input and output variables as the interface model has them.
import { required } from '../../base/errors.js';
import type { Direction, Stage, Variable } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import { type IoType, SCALAR_BITS, type Scalar, type StructType } from '../../interface/types.js';
import { readDecorations } from './attributes.js';
import { Constants, fixedIndex } from './constants.js';
import { BuiltIn, Decoration, Op, StorageClass } from './grammar.generated.js';
import { decodeString, type Id, isAccessChain, opName } from './instruction.js';
import type { SpirvEntryPoint, SpirvFunction, SpirvModule } from './module.js';
import type { Places } from './places.js';

export const STORAGE_OF = { inputs: StorageClass.Input, outputs: StorageClass.Output } as const;

/** A descriptor heap is the one built-in that is a resource. */
const BUILT_IN_STORAGE: readonly number[] = [StorageClass.Input, StorageClass.Output, StorageClass.UniformConstant];

const BFLOAT16_ENCODING = 0;
const MAX_VECTOR_WIDTH = 4;

const ids = new WeakMap<Variable, Id>();

/** The id of a variable that `readSpirv` gave. It holds in any module that is parsed from the same words. */
export function variableId(variable: Variable): Id {
  return required(ids.get(variable), `the id of \`${variable.name}\``);
}

export function isPayload(module: SpirvModule, id: Id): boolean {
  const { op, operands } = module.get(id);
  return op === Op.Variable && operands[0] === StorageClass.TaskPayloadWorkgroupEXT;
}

export function scalarOf(module: SpirvModule, id: Id): Scalar | undefined {
  const type = module.type(id);
  if (type.kind === 'bool') return 'bool';
  if (type.kind === 'float' && type.encoding !== undefined)
    return type.encoding === BFLOAT16_ENCODING ? 'bf16' : undefined;
  const name =
    type.kind === 'float' ? `f${type.bits}` : type.kind === 'int' ? `${type.signed ? 'i' : 'u'}${type.bits}` : '';
  return isScalar(name) ? name : undefined;
}

const isScalar = (name: string): name is Scalar => name in SCALAR_BITS;

/** The built-ins that tessellation and geometry stages have once for each vertex. */
const PER_VERTEX_BUILT_INS: readonly number[] = [
  BuiltIn.Position,
  BuiltIn.PointSize,
  BuiltIn.ClipDistance,
  BuiltIn.CullDistance,
];

const ARRAYED_SIDES: Readonly<Partial<Record<Stage, readonly Direction[]>>> = {
  'tessellation-control': ['inputs', 'outputs'],
  'tessellation-evaluation': ['inputs'],
  geometry: ['inputs'],
  mesh: ['outputs'],
};

/** One entry point, with what it statically uses. */
export interface Usage {
  readonly entry: SpirvEntryPoint;
  readonly stage: Stage;
  readonly functions: readonly SpirvFunction[];
  readonly variables: ReadonlySet<Id>;
}

export class VariableReader {
  private readonly module: SpirvModule;
  private readonly constants: Constants;
  private readonly defaults: Constants;
  private readonly places: Places;
  private readonly structs = new Map<Id, StructType>();
  private readonly order: ReadonlyMap<Id, number>;

  constructor(module: SpirvModule, constants: Constants, places: Places) {
    this.module = module;
    this.constants = constants;
    this.defaults = new Constants(module);
    this.places = places;
    this.order = new Map(Array.from(module.globals.keys(), (id, index) => [id, index]));
  }

  /** In declaration order. */
  read(usage: Usage, direction: Direction): Variable[] {
    const { module, order } = this;
    const isOnSide = (id: Id): boolean => module.get(id).operands[0] === STORAGE_OF[direction];
    const listed = usage.entry.interface.filter(isOnSide);
    const known = new Set(listed);
    const unlisted = [...usage.variables].find((id) => isOnSide(id) && !known.has(id));
    if (unlisted) {
      throw module.malformed(
        `\`${usage.entry.name}\` uses ${module.describe(unlisted)}, but OpEntryPoint does not list it`,
      );
    }
    if (direction === 'inputs') this.refuseStrayBuiltIns(usage);
    listed.sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    const variables = listed.map((id) => this.variable(id, usage, direction));
    // What has no place is a built-in, or comes from an include, which most often is at the top.
    if (this.places.ordersVariables) variables.sort((a, b) => (a.span?.start ?? -1) - (b.span?.start ?? -1));
    return variables;
  }

  private refuseStrayBuiltIns({ variables }: Usage): void {
    const { module } = this;
    for (const id of variables) {
      if (BUILT_IN_STORAGE.includes(module.get(id).operands[0]) || !module.decorations.has(id, Decoration.BuiltIn))
        continue;
      throw module.malformed(`${module.describe(id)} is a built-in, and is neither an input nor an output`);
    }
  }

  payload(usage: Usage): Variable | undefined {
    const [id, second] = usage.entry.interface.filter((each) => isPayload(this.module, each));
    if (second) throw this.module.malformed(`\`${usage.entry.name}\` lists more than one task payload`);
    return id === undefined ? undefined : this.variable(id, usage, 'inputs');
  }

  private variable(id: Id, usage: Usage, direction: Direction): Variable {
    const { module } = this;
    if (module.get(id).op !== Op.Variable) {
      throw new ShaderError('refused', `${module.describe(id)} is an untyped input or output`, module.file);
    }
    const { pointee } = module.pointerOf(id);
    const struct = module.innermostElement(pointee);
    const span = this.places.variable(usage.entry, id, struct);
    const semantic = this.semantic(id, usage);
    const outer = module.type(pointee);
    const isArrayed = this.isArrayed(id, struct, usage.stage, direction);
    const vertices = isArrayed && outer.kind === 'array' ? outer : undefined;
    const type = this.ioType(vertices?.element ?? pointee);
    const isBuiltInBlock = type.kind === 'struct' && type.members.some((each) => each.attributes.builtIn !== undefined);
    const used = isBuiltInBlock ? this.usedMembers(id, vertices ? 1 : 0, usage) : undefined;
    const variable: Variable = {
      name: module.names.get(id),
      type,
      ...readDecorations(module.decorations.all(id)),
      ...(span && { span }),
      ...(semantic && { semantic }),
      ...(isArrayed && { arrayed: vertices ? this.constants.arrayLength(vertices.length) : 'missing' }),
      ...(!usage.variables.has(id) && module.get(id).operands.length === 1 && { unused: true }),
      ...(isBuiltInBlock && { unusedMembers: used ? [...type.members.keys()].filter((at) => !used.has(at)) : [] }),
    };
    ids.set(variable, id);
    return variable;
  }

  /** DXC names a variable after its semantic, and several compilers can write it as a decoration. */
  private semantic(id: Id, { entry }: Usage): string | undefined {
    const { decorations, names } = this.module;
    const written = decorations.all(id).find(({ decoration }) => decoration === Decoration.UserSemantic);
    if (written) return decodeString(written.values);
    return /^(?:in|out)\.var\.(\w+)$/.exec(names.get(id))?.[1] ?? this.places.semantic(entry, id);
  }

  private isArrayed(id: Id, struct: Id, stage: Stage, direction: Direction): boolean {
    const { decorations } = this.module;
    const type = this.module.type(struct);
    const has = (decoration: number): boolean =>
      decorations.has(id, decoration) ||
      (type.kind === 'struct' && type.members.some((_, index) => decorations.has(struct, decoration, index)));
    if (stage === 'fragment') return direction === 'inputs' && has(Decoration.PerVertexKHR);
    if (!ARRAYED_SIDES[stage]?.includes(direction)) return false;
    if (stage === 'mesh') return true;
    const builtIn = decorations.value(id, Decoration.BuiltIn);
    if (builtIn !== undefined) return PER_VERTEX_BUILT_INS.includes(builtIn);
    return stage === 'geometry' || !has(Decoration.Patch);
  }

  /** The members of a block that access chains pick, `depth` indices in; undefined if it is also used whole. */
  private usedMembers(block: Id, depth: number, { functions }: Usage): Set<number> | undefined {
    const { module } = this;
    if (module.get(block).operands.length > 1) return undefined;
    const used = new Set<number>();
    const indicesToGo = new Map([[block, depth]]);
    for (const { body } of functions) {
      for (const each of body) {
        const toGo = isAccessChain(each.op) ? indicesToGo.get(each.operands[0]) : undefined;
        if (toGo === undefined) {
          if (!each.operands.some((word) => indicesToGo.has(word)) || module.isDebug(each)) continue;
          if (module.idsIn(each).some((id) => indicesToGo.has(id))) return undefined;
          continue;
        }
        const member = each.operands[1 + toGo];
        if (member === undefined) indicesToGo.set(each.id, toGo - (each.operands.length - 1));
        else used.add(fixedIndex(module, member) ?? -1);
      }
    }
    return used;
  }

  private ioType(id: Id): IoType {
    const { module } = this;
    const type = module.type(id);
    const scalar = scalarOf(module, id);
    if (scalar) return { kind: 'vector', scalar, width: 1 };
    if (type.kind === 'struct') return this.structs.get(id) ?? this.struct(id, type.members);
    if (type.kind === 'array') {
      const length = this.constants.arrayLength(type.length);
      const defaultLength = this.defaults.integer(type.length);
      return {
        kind: 'array',
        element: this.ioType(type.element),
        length,
        ...(module.get(type.length).op !== Op.Constant && { defaultLength }),
      };
    }
    if (type.kind !== 'vector' && type.kind !== 'matrix') return { kind: 'opaque', name: opName(module.get(id).op) };
    const element = this.ioType(type.element);
    const fits = type.count >= 2 && type.count <= MAX_VECTOR_WIDTH;
    if (element.kind !== 'vector' || !fits || element.width > 1 !== (type.kind === 'matrix')) {
      return { kind: 'opaque', name: `${opName(module.get(id).op)} of ${type.count}` };
    }
    if (type.kind === 'vector') return { ...element, width: type.count };
    return { kind: 'matrix', scalar: element.scalar, columns: type.count, rows: element.width };
  }

  private struct(id: Id, memberTypes: readonly Id[]): StructType {
    const { names, decorations } = this.module;
    const members = memberTypes.map((type, index) => {
      const span = this.places.member(id, index);
      const decorated = readDecorations(decorations.all(id, index));
      return { name: names.get(id, index), type: this.ioType(type), ...decorated, ...(span && { span }) };
    });
    const span = this.places.struct(id);
    const block = decorations.has(id, Decoration.Block);
    const struct: StructType = { kind: 'struct', name: names.get(id), members, block, ...(span && { span }) };
    this.structs.set(id, struct);
    return struct;
  }
}
