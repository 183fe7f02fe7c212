// One entry point's interface, from its parameters and its result.
import { MAX_INTERFACE_NODES } from '../../interface/limits.js';
import type { BufferRecord, EntryPoint, Resource, Stage, Variable } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import { holdsRecords } from '../../interface/tessellation.js';
import type { Attributes } from '../../interface/types.js';
import { type AttributeUse, isBuiltIn } from './attributes.js';
import { parameterFlaw } from './flaws.js';
import { typeArgument } from './library.js';
import { isClass, type Model } from './model.js';
import type { Environment } from './resolve.js';
import {
  type BoundResource,
  bindable,
  bindResources,
  type Candidate,
  resourcesIn,
  resourceVariablesOf,
} from './resources.js';
import { attributeOf, type Declarator, type EntrySyntax, type Unit } from './syntax.js';
import type { Token } from './tokens.js';
import type { MslOpaque, MslStruct, MslType } from './types.js';

export interface Entry {
  readonly entryPoint: EntryPoint;
  readonly syntax: EntrySyntax;
  readonly parameters: readonly Candidate[];
  readonly result: MslType;
  /** The type of a mesh function's `mesh<...>` parameter. */
  readonly mesh?: MslOpaque;
}

const STAGES = { vertex: 'vertex', fragment: 'fragment', kernel: 'compute', mesh: 'mesh', object: 'task' } as const;

const MESH_MODES = new Map<string | undefined, string>([
  ['point', 'OutputPoints'],
  ['line', 'OutputLinesEXT'],
  ['triangle', 'OutputTrianglesEXT'],
]);

export function inputRole(stage: Stage): AttributeUse {
  return stage === 'fragment' ? 'varying' : 'attribute';
}

export function outputRole(stage: Stage): AttributeUse {
  return stage === 'fragment' ? 'color' : 'varying';
}

function isInput(parameter: Candidate): boolean {
  const { syntax, type } = parameter;
  if (attributeOf(syntax, 'stage_in')) return true;
  if (type.kind === 'pointer' || resourcesIn(parameter).length > 0) return false;
  return type.kind === 'opaque' ? syntax.attributes.some(isBuiltIn) : !attributeOf(syntax, 'imageblock_data');
}

/** A bare value is the position, or the first colour (section 5.2.3). */
function implied(type: MslType, stage: Stage): Attributes {
  if (type.kind === 'struct') return {};
  if (stage === 'fragment') return { location: 0 };
  return type.kind === 'vector' ? { builtIn: 'position' } : {};
}

function meshOutputs(mesh: MslOpaque, parameter: Declarator, model: Model): Variable[] {
  return ['vertex', 'primitive'].flatMap((name, index): Variable[] => {
    const type = typeArgument(mesh, index);
    if (!type || !mesh.environment || isClass(type, 'void')) return [];
    const arrayed = mesh.environment.count(mesh.arguments[index + 2] ?? [], parameter.span);
    const attributes: Attributes = index === 0 ? implied(type, 'mesh') : { rate: 'primitive' };
    const variable = { name, type: model.type(type, 'varying'), attributes, arrayed, span: parameter.span };
    model.origins.set(variable, { syntax: parameter, type });
    return [variable];
  });
}

function resultOutputs(syntax: EntrySyntax, type: MslType, stage: Stage, model: Model): Variable[] {
  if (isClass(type, 'void')) return [];
  const { span } = syntax.result;
  if (stage === 'compute' || stage === 'mesh' || stage === 'task') {
    throw new ShaderError('syntax', `the ${syntax.keyword} function \`${syntax.name}\` must return void`, span);
  }
  const variable = { name: '', type: model.type(type, outputRole(stage)), attributes: implied(type, stage), span };
  model.origins.set(variable, { syntax: syntax.result, type });
  return [variable];
}

/** The members that no code in the file picks. Only so can SPIRV-Cross's fillers be told from members with no name. */
function unmentionedMembers({ fields }: MslStruct, { tokens }: Unit): number[] {
  const picked = new Set(tokens.flatMap(({ text }, at) => (text === '.' || text === '->' ? tokens[at + 1]?.text : [])));
  return fields.flatMap(({ syntax }, index) => (picked.has(syntax.name) ? [] : index));
}

function recordsOf(
  { resource, syntax, type }: BoundResource,
  all: readonly Resource[],
  unit: Unit,
  model: Model,
): BufferRecord[] {
  const isPassedOn = holdsRecords(all, resource.binding);
  if (type.kind !== 'pointer' || (type.reference && !isPassedOn)) return [];
  const target = type.target();
  // Passing over a record whose type is unknown would let a drifting layout through.
  if (target.fault && isPassedOn && !(target.kind === 'struct' && target.handles)) throw target.fault;
  if (target.kind !== 'struct' || !target.layout) return [];
  const unusedMembers = isPassedOn ? unmentionedMembers(target, unit) : undefined;
  const variable = {
    name: syntax.name,
    type: model.struct(target, 'data'),
    attributes: {},
    span: syntax.span,
    unusedMembers,
  };
  model.origins.set(variable, { syntax, type: target });
  return [{ binding: resource.binding, variable, stride: target.layout.size, readOnly: resource.access === 'read' }];
}

/** The user's members of a parameter that the body surely never reads: it names the parameter only to pick others. */
function unreadMembers({ name, type }: Variable, body: readonly Token[]): number[] {
  if (type.kind !== 'struct') return [];
  const picked = new Set<string | undefined>();
  for (const [at, { text }] of body.entries()) {
    if (text !== name) continue;
    // A member function may read anything.
    if (body[at + 1]?.text !== '.' || body[at + 3]?.text === '(') return [];
    picked.add(body[at + 2]?.text);
  }
  return type.members.flatMap(({ name: member, attributes }, index) =>
    member && !picked.has(member) && attributes.builtIn === undefined ? [index] : [],
  );
}

function readInputs(inputs: readonly Candidate[], stage: Stage, body: readonly Token[], model: Model): Variable[] {
  const staged = inputs.map(({ syntax }) => syntax).filter((syntax) => attributeOf(syntax, 'stage_in'));
  return inputs.map(({ syntax, type, environment }) => {
    const variable = model.declaration(syntax, type, inputRole(stage), environment);
    const flaw = parameterFlaw(syntax, type, staged[0]);
    const unusedMembers = stage === 'fragment' && syntax === staged[0] ? unreadMembers(variable, body) : [];
    // The model knows a declaration by its identity.
    return Object.assign(variable, flaw && { flaw }, unusedMembers.length > 0 && { unusedMembers });
  });
}

function payloadOf(parameters: readonly Candidate[], body: readonly Token[], model: Model): Variable | undefined {
  const parameter = parameters.find(({ syntax }) => attributeOf(syntax, 'payload'));
  if (parameter?.type.kind !== 'pointer') return undefined;
  const { name, span } = parameter.syntax;
  const unused = !body.some(({ text }) => text === name);
  return { name, span, unused, type: model.type(parameter.type.target(), 'data'), attributes: {} };
}

function modesOf(syntax: EntrySyntax, inputs: readonly Candidate[], mesh: MslOpaque | undefined): string[] {
  const topology = MESH_MODES.get(mesh?.arguments[4]?.at(-1)?.text);
  const declarators = inputs.flatMap(({ syntax: input, type }) =>
    type.kind === 'struct' ? type.fields.map((field) => field.syntax) : input,
  );
  return [
    ...(topology ? [topology] : []),
    ...syntax.attributes.map(({ name, arguments: [first] }) => (name === 'patch' && first ? first.text : name)),
    ...declarators.flatMap((each) => attributeOf(each, 'post_depth_coverage')?.name ?? []),
  ];
}

export function readEntry(syntax: EntrySyntax, unit: Unit, root: Environment, model: Model): Entry {
  const name = unit.tokens[syntax.result.nameAt] as Token;
  if (syntax.parameters.length > MAX_INTERFACE_NODES) {
    throw new ShaderError('too-large', `\`${syntax.name}\` has more than ${MAX_INTERFACE_NODES} parameters`, name);
  }
  const outer = root.enter(syntax.scope);
  const { instance } = syntax;
  const environment = instance ? outer.instantiate(instance.template, instance.arguments, outer, name) : outer;
  const stage =
    syntax.keyword === 'vertex' && attributeOf(syntax, 'patch') ? 'tessellation-evaluation' : STAGES[syntax.keyword];
  const parameters = syntax.parameters.map((parameter) => {
    const type = environment.typeOf(parameter);
    const referenced = type.kind === 'pointer' && type.reference && attributeOf(parameter, 'stage_in');
    return { syntax: parameter, type: referenced ? type.target() : type, environment };
  });
  const inputs = new Set(parameters.filter(isInput));
  const resources = bindResources(
    parameters.flatMap((parameter) => (inputs.has(parameter) ? [] : resourcesIn(parameter))),
  );
  const plain = resources.map(({ resource }) => resource);
  const result = environment.typeOf(syntax.result);
  const meshParameter = parameters.find(({ type }) => isClass(type, 'mesh'));
  const mesh = meshParameter?.type.kind === 'opaque' ? meshParameter.type : undefined;
  const body = unit.tokens.slice(syntax.body.from, syntax.body.to);
  const entryPoint: EntryPoint = {
    dialect: 'msl',
    file: unit.source.file,
    name: syntax.hostName,
    stage,
    span: name,
    inputs: readInputs([...inputs], stage, body, model),
    payload: payloadOf(parameters, body, model),
    modes: modesOf(syntax, [...inputs], mesh),
    outputs:
      mesh && meshParameter
        ? meshOutputs(mesh, meshParameter.syntax, model)
        : resultOutputs(syntax, result, stage, model),
    records: resources.flatMap((resource) => recordsOf(resource, plain, unit, model)),
    ...bindable(resources, unit),
    pushConstantSize: 0,
    resourceVariables: resourceVariablesOf(resources, parameters, unit),
  };
  return { entryPoint, syntax, parameters, result, mesh };
}
