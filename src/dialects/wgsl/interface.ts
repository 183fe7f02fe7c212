// The syntax tree as the interface model, with the way back from each to its text.
import { type AttributeElem, type FnElem, type StructElem, type Type, type TypeRefElem, typeToString } from 'wesl/core';
import { required } from '../../base/errors.js';
import { leavesOf } from '../../interface/leaves.js';
import type { EntryPoint, Variable } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText } from '../../interface/source.js';
import type { Declaration, IoType, Scalar, StructType } from '../../interface/types.js';
import type { Range } from '../text/edits.js';
import { ioAttributes, STAGE_ATTRIBUTES, writtenOn } from './attributes.js';
import { fail, globalsOf, nameOf, parseWgsl, spanOf, type Unit } from './parse.js';
import { Resolver } from './resolve.js';
import { resourcesOf } from './resources.js';

export class WgslInterface {
  readonly unit: Unit;
  readonly resolver: Resolver;
  readonly structs = new Map<StructElem, StructType>();
  readonly entries = new Map<EntryPoint, FnElem>();
  /** The functions that are not entry points. */
  readonly helpers: FnElem[] = [];
  /** Their parameters and results that carry IO attributes. */
  readonly strays: Declaration[] = [];
  /** The `less` of `@builtin(frag_depth, less)`. */
  readonly depthModes = new Map<Declaration, string>();

  constructor(source: SourceText) {
    this.unit = parseWgsl(source);
    this.resolver = new Resolver(this.unit);
    for (const global of this.unit.globals.values()) {
      if (global.kind === 'fn') this.addFunction(global);
      else if (global.kind === 'gvar') writtenOn(this.unit, 'a variable', global.attributes);
      else if (global.kind !== 'override') writtenOn(this.unit, 'this declaration', global.attributes);
      if (global.kind === 'struct' || global.kind === 'alias') this.ioType(this.resolver.declaredType(global));
    }
    if (this.entries.size === 0) {
      throw new ShaderError('no-entry-point', 'no function is marked @vertex, @fragment or @compute', source.file);
    }
    this.refuseCallsOfEntryPoints();
  }

  ioType(type: Type): IoType {
    // A type that is spelled out is never abstract.
    switch (type.kind) {
      case 'scalar':
        return { kind: 'vector', scalar: type.scalar as Scalar, width: 1 };
      case 'vector':
        return { kind: 'vector', scalar: type.elem.scalar as Scalar, width: type.size };
      case 'matrix':
        return { kind: 'matrix', scalar: type.elem.scalar as Scalar, columns: type.cols, rows: type.rows };
      case 'struct':
        return this.struct(required(type.structElem, "a struct's declaration"));
      default:
        if (type.kind !== 'array' || type.count === undefined) return { kind: 'opaque', name: typeToString(type) };
        return { kind: 'array', element: this.ioType(type.elem), length: type.count };
    }
  }

  private struct(node: StructElem): StructType {
    const struct = this.structs.get(node) ?? {
      kind: 'struct',
      name: nameOf(node),
      members: node.members.map((member) =>
        this.declaration('a member', member.name.name, member.typeRef, member.attributes, member),
      ),
      span: spanOf(this.unit, node),
    };
    this.structs.set(node, struct);
    return struct;
  }

  private declaration(
    place: 'a member' | 'a parameter' | 'a return type',
    name: string,
    type: TypeRefElem | undefined,
    attributes: readonly AttributeElem[] | undefined,
    range: Range,
  ): Declaration {
    if (!type) return fail(this.unit, range, `\`${name}\` has no type`);
    const ioType = this.ioType(this.resolver.typeOf(type));
    const written = writtenOn(this.unit, place, attributes);
    const span = spanOf(this.unit, range);
    const declaration = { name, type: ioType, attributes: ioAttributes(this.resolver, written), span };
    const depthMode = this.unit.depthModes.get(written.get('builtin')?.start ?? -1);
    if (depthMode) this.depthModes.set(declaration, depthMode);
    return declaration;
  }

  private inputs(parameters: FnElem['params']): Variable[] {
    const names = new Set<string>();
    return parameters.map((parameter) => {
      const name = nameOf(parameter);
      if (names.has(name)) fail(this.unit, parameter.name, `\`${name}\` is declared twice`);
      names.add(name);
      return this.declaration('a parameter', name, parameter.name.typeRef, parameter.attributes, parameter);
    });
  }

  private outputs({ returnType, returnAttributes }: FnElem): Variable[] {
    if (!returnType) return [];
    const range = { start: (returnAttributes?.[0] ?? returnType).start, end: returnType.end };
    return [this.declaration('a return type', '', returnType, returnAttributes, range)];
  }

  private addFunction(node: FnElem): void {
    const written = writtenOn(this.unit, 'a function', node.attributes);
    const [stage, second] = STAGE_ATTRIBUTES.filter((each) => written.has(each));
    const name = nameOf(node);
    if (second) fail(this.unit, node.name, `\`${name}\` is marked both @${stage} and @${second}`);
    if ((stage === 'compute') !== written.has('workgroup_size')) {
      fail(this.unit, node.name, `\`${name}\` must have both @compute and @workgroup_size, or neither`);
    }
    if (!stage) {
      this.helpers.push(node);
      this.strays.push(...this.inputs(node.params.filter(({ attributes }) => attributes)));
      if (node.returnAttributes) this.strays.push(...this.outputs(node));
      return;
    }
    const entryPoint: EntryPoint = {
      dialect: 'wgsl',
      file: this.unit.source.file,
      name,
      stage,
      span: spanOf(this.unit, node.name),
      inputs: this.inputs(node.params),
      outputs: this.outputs(node),
      records: [],
      ...resourcesOf(this.resolver, node),
    };
    // An interface past the limits is refused now, not at its first use.
    leavesOf(entryPoint, 'inputs');
    leavesOf(entryPoint, 'outputs');
    this.entries.set(entryPoint, node);
  }

  private refuseCallsOfEntryPoints(): void {
    const entries = new Set<unknown>(this.entries.values());
    for (const caller of globalsOf(this.unit, 'fn')) {
      for (const [callee, at] of this.unit.mentions.get(caller) ?? []) {
        if (entries.has(callee))
          fail(this.unit, at, `\`${nameOf(callee)}\` is an entry point, and cannot be called`, 'invalid-attribute');
      }
    }
  }
}
