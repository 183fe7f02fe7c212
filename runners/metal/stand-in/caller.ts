// Writes the C++ that describes an entry point to the library and calls it: see include/abi.h and include/msl/entry.h.
import { required, Unsupported } from '../../../src/base/errors.js';
import type { Analysis } from '../../../src/dialects/msl/analyse.js';
import {
  type ArgumentMember,
  argumentBufferOf,
  isMentioned,
  isNested,
  membersOf,
} from '../../../src/dialects/msl/argument-buffers.js';
import { indexOf } from '../../../src/dialects/msl/attributes.js';
import { type Entry, inputRole, outputRole } from '../../../src/dialects/msl/entry.js';
import { isClass } from '../../../src/dialects/msl/model.js';
import { bindResources, type Candidate, resourcesIn } from '../../../src/dialects/msl/resources.js';
import { attributeOf, type Declarator, type Range } from '../../../src/dialects/msl/syntax.js';
import type { MslStruct } from '../../../src/dialects/msl/types.js';
import { type Leaf, leavesOf } from '../../../src/interface/leaves.js';
import type { Direction, Stage } from '../../../src/interface/module.js';
import { refuse, spellName, spellTokens } from './spelling.js';

const GRID =
  /^(thread_position_in_(grid|threadgroup)|thread_index_in_threadgroup|threadgroup_position_in_grid|threads_per_(grid|threadgroup)|dispatch_threads_per_threadgroup|threadgroups_per_grid|grid_(origin|size))$/;
const RASTERIZED = /^(position|point_size|clip_distance)$/;
const NONE = /^$/;

/** The built-ins that the library fills in or takes back. */
const BUILT_INS: Readonly<Partial<Record<Stage, Record<Direction, RegExp>>>> = {
  vertex: { inputs: /^(vertex_id|instance_id|base_vertex|base_instance)$/, outputs: RASTERIZED },
  'tessellation-evaluation': {
    inputs: /^(patch_id|position_in_patch|instance_id|base_instance)$/,
    outputs: RASTERIZED,
  },
  task: { inputs: GRID, outputs: NONE },
  mesh: { inputs: GRID, outputs: /^(position|point_size|clip_distance|primitive_id|primitive_culled)$/ },
  fragment: {
    inputs: /^(position|point_size|front_facing|point_coord|primitive_id|sample_id|sample_mask)$/,
    outputs: /^(depth|stencil|sample_mask)$/,
  },
  compute: { inputs: GRID, outputs: NONE },
};

const HANDLE = /^(sampler$|(texture|depth)([123]d|cube|_buffer))/;

const TAKES_DERIVATIVES = /^(dfd[xy]|fwidth|sample|sample_compare|calculate_(un)?clamped_lod)$/;

function lacks(what: string): never {
  throw new Unsupported(`the Metal stand-in has no ${what}`);
}

/** `.cells[1].code` */
function accessOf({ steps }: Leaf): string {
  return steps
    .map(({ from, index }) =>
      from.kind === 'struct' ? `.${spellName(from.members[index]?.name ?? '')}` : `[${index}]`,
    )
    .join('');
}

function conditionOf(declarator: Declarator | undefined): string {
  const attribute = declarator && attributeOf(declarator, 'function_constant');
  return attribute ? `bool(${spellTokens(attribute.arguments)})` : 'true';
}

class Caller {
  readonly #analysis: Analysis;
  readonly #entry: Entry;
  readonly #ports: Record<Direction, string[]> = { inputs: [], outputs: [] };
  readonly #arguments: string[] = [];
  /** The statements before and after the call. */
  readonly #copies: Record<Direction, string[]> = { inputs: [], outputs: [] };
  readonly #locals: string[] = [];
  /** The tables of the argument buffers' members. */
  readonly #members: string[] = [];
  #mesh = '{}';
  #payload = '{}';

  constructor(analysis: Analysis, entry: Entry) {
    this.#analysis = analysis;
    this.#entry = entry;
  }

  #mentions({ from, to }: Range, test: (text: string) => boolean): boolean {
    return this.#analysis.unit.tokens.slice(from, to).some(({ text }) => test(text));
  }

  #roleOf({ attributes: { builtIn } }: Leaf, direction: Direction): string {
    const { stage } = this.#entry.entryPoint;
    if (builtIn)
      return BUILT_INS[stage]?.[direction].test(builtIn)
        ? builtIn
        : lacks(`[[${builtIn}]] among the ${direction} of a ${stage} function`);
    if (direction === 'outputs') return outputRole(stage);
    return stage === 'fragment' || stage === 'vertex' || stage === 'compute'
      ? inputRole(stage)
      : lacks(`[[stage_in]] in a ${stage} function`);
  }

  /** `local` is the member of `Locals` that holds the leaf's variable. Returns the copies to or from `holder`. */
  #addPorts(leaf: Leaf, direction: Direction, local: string, holder = `locals.${local}`): string[] {
    const { model } = this.#analysis;
    const { user, location = 0, index = 0, interpolation = 'perspective', sampling = 'center' } = leaf.attributes;
    if (leaf.declarations.some((each) => model.undecided.has(each)))
      lacks('attribute index that is a function constant');
    const role = this.#roleOf(leaf, direction);
    const own = leaf.declarations.at(-1)?.name ?? '';
    const name = role === 'varying' && user !== undefined ? `user(${user})` : own;
    const present = leaf.declarations.map((each) => conditionOf(model.origins.get(each)?.syntax)).join(' && ');
    const numbers = role === 'attribute' || role === 'color' ? `${location}, ${index}` : '0, 0';
    const elements = leaf.type.kind === 'array' ? Array.from({ length: leaf.type.length }, (_, at) => `[${at}]`) : [''];
    return elements.map((element) => {
      const [access, port] = [accessOf(leaf) + element, this.#ports[direction].length];
      const shape = `shapeOf<Bare<decltype(described.${local}${access})>>`;
      const perPrimitive = leaf.attributes.rate === 'primitive';
      this.#ports[direction].push(
        `{Role::${role}, ${JSON.stringify(name)}, ${shape}, ${numbers}, Interpolation::${interpolation}, Sampling::${sampling}, ${present}, ${perPrimitive}}`,
      );
      return direction === 'inputs'
        ? `receive(${holder}${access}, call, ${port});`
        : `outputs[${port}] = toValue(${holder}${access});`;
    });
  }

  /** A mesh function's outputs leave through its parameter, a vertex or a primitive at a time. */
  #addMesh(type: string, local: string): void {
    const { entryPoint } = this.#entry;
    this.#locals.push(`${type} ${local};`);
    this.#mesh = `${type}::__shape`;
    for (const variable of entryPoint.outputs) {
      const part = variable.attributes.rate === 'primitive' ? 'Primitive' : 'Vertex';
      this.#locals.push(`${type}::__${part}* ${local}${part};`);
      const copies = leavesOf(entryPoint, 'outputs')
        .filter((leaf) => leaf.variable === variable)
        .flatMap((leaf) => this.#addPorts(leaf, 'outputs', `${local}${part}[0]`, 'value'));
      this.#copies.inputs.push(
        `locals.${local}.__copy${part} = [](const ${type}::__${part}& value, Value* outputs) { ${copies.join('\n')} };`,
      );
    }
  }

  #patch(): string {
    const { syntax } = this.#entry;
    const [type, , ...count] = attributeOf(syntax, 'patch')?.arguments ?? [];
    if (!type) return '{}';
    if (type.text !== 'triangle' && type.text !== 'quad') refuse('a patch is a triangle or a quad', type);
    return `{PatchType::${type.text}, ${count.length > 0 ? spellTokens(count) : -1}}`;
  }

  #addArgument(syntax: Declarator, index: number, demand: string, members = '{}'): void {
    const used = this.#mentions(this.#entry.syntax.body, (text) => text === syntax.name);
    this.#arguments.push(
      `{${JSON.stringify(syntax.name)}, ${index}, ${demand}, ${used} && ${conditionOf(syntax)}, ${members}}`,
    );
  }

  #describeMember(member: ArgumentMember, buffer: string): string {
    const { path, id, syntax } = member;
    let [access, count, { type }] = [
      path.map((step) => (typeof step === 'string' ? `.${spellName(step)}` : `[${step}]`)).join(''),
      1,
      member,
    ];
    for (; type.kind === 'array'; type = type.element) [access, count] = [`${access}[0]`, count * type.length];
    if (type.kind === 'pointer' && type.reference) lacks(`references in argument buffers, such as \`${syntax.name}\``);
    if (type.kind === 'opaque' && !HANDLE.test(type.name)) lacks(`\`${type.name}\` in argument buffers`);
    const used = isMentioned(this.#analysis.unit, syntax);
    if (used && isNested(member)) lacks(`nested argument buffers, such as \`${syntax.name}\``);
    const element = `(*static_cast<${buffer}*>(buffer))${access}`;
    const declared = `Bare<decltype((*static_cast<${buffer}*>(nullptr))${access})>`;
    const demand =
      type.kind === 'pointer' || type.kind === 'opaque' ? `Handle<${declared}>::demand` : '{Table::constant}';
    const locate = `[](void* buffer) -> const void* { return &${element}; }`;
    return `{${JSON.stringify(syntax.name)}, ${id}, repeated(${demand}, ${count}), ${locate}, sizeof(${declared}), ${used}}`;
  }

  /** Returns the list of its members. */
  #addArgumentBuffer(struct: MslStruct, declared: string): string {
    const rows = membersOf(struct).map((member) => this.#describeMember(member, `Memory<${declared}>::Target`));
    const name = `members${this.#members.length}`;
    this.#members.push(`const Member ${name}[] = {${rows.join(',\n')}};`);
    return `{${name}, ${rows.length}}`;
  }

  /** Returns the expression to pass. */
  #addParameter(parameter: Candidate, position: number, bindings: ReadonlyMap<Declarator, number>): string {
    const { syntax, type, environment } = parameter;
    const { entryPoint } = this.#entry;
    const [local, declared] = [`p${position}`, `Parameter<${position}, Function>::Type`];
    const variable = entryPoint.inputs.find((input) => this.#analysis.model.origins.get(input)?.syntax === syntax);
    if (variable) {
      this.#locals.push(`Bare<${declared}> ${local};`);
      for (const leaf of leavesOf(entryPoint, 'inputs'))
        if (leaf.variable === variable) this.#copies.inputs.push(...this.#addPorts(leaf, 'inputs', local));
      return `locals.${local}`;
    }
    if (isClass(type, 'mesh_grid_properties')) return '{}';
    if (isClass(type, 'mesh')) {
      this.#addMesh(`Bare<${declared}>`, local);
      return `locals.${local}`;
    }
    if (attributeOf(syntax, 'payload')) {
      this.#payload = `{Memory<${declared}>::size, ${!entryPoint.payload?.unused}}`;
      return `Memory<${declared}>::at(call.payload)`;
    }
    const table = syntax.attributes.find(({ name }) => /^(buffer|texture|sampler|threadgroup)$/.test(name));
    const index = table ? indexOf(table, syntax, environment) : bindings.get(syntax);
    if (index === undefined) lacks(`way to bind the parameter \`${syntax.name}\``);
    if (type.kind === 'pointer') {
      const struct = argumentBufferOf(type);
      const kind = table?.name === 'threadgroup' ? 'threadgroup' : 'buffer';
      this.#addArgument(
        syntax,
        index,
        `memoryDemand<${declared}>(Table::${kind})`,
        struct && this.#addArgumentBuffer(struct, declared),
      );
      return `Memory<${declared}>::at(call.tables->${kind}s[${index} % MAX_BUFFERS])`;
    }
    if (table?.name === 'buffer' || !bindings.has(syntax)) lacks(`way to bind the parameter \`${syntax.name}\``);
    this.#locals.push(`Bare<${declared}> ${local};`);
    this.#addArgument(syntax, index, `Handle<Bare<${declared}>>::demand`);
    this.#copies.inputs.push(`Handle<Bare<${declared}>>::fetch(locals.${local}, *call.tables, ${index});`);
    return `locals.${local}`;
  }

  write(): string {
    const { syntax, entryPoint, parameters } = this.#entry;
    const bound = bindResources(parameters.flatMap(resourcesIn));
    const bindings = new Map(bound.map(({ syntax: declarator, resource }) => [declarator, resource.binding]));
    const passed = parameters.map((parameter, position) => this.#addParameter(parameter, position, bindings));
    const returns = entryPoint.outputs.length > 0 && !this.#entry.mesh;
    if (returns) this.#locals.push('Bare<Returned<Function>::Type> result;');
    for (const leaf of returns ? leavesOf(entryPoint, 'outputs') : [])
      this.#copies.outputs.push(...this.#addPorts(leaf, 'outputs', 'result'));

    const instance = syntax.instance ? `<${syntax.instance.arguments.map(spellTokens).join(', ')}>` : '';
    const callee = `::${syntax.qualifiedName.split('::').map(spellName).join('::')}${instance}`;
    const tables = { inputs: 'Port', outputs: 'Port', arguments: 'Argument' };
    const rows: Record<string, string[]> = { ...this.#ports, arguments: this.#arguments };
    const { tokens } = this.#analysis.unit;
    const derivatives = entryPoint.stage === 'fragment' && tokens.some(({ text }) => TAKES_DERIVATIVES.test(text));
    const lists = Object.keys(tables).map((name) => `{${name}, ${required(rows[name], name).length}}`);
    const earlyTests = attributeOf(syntax, 'early_fragment_tests') !== undefined;
    return [
      `using Function = decltype(${callee});`,
      `struct Locals { ${this.#locals.join(' ')} };`,
      'extern Locals described;',
      ...this.#members,
      ...Object.entries(tables).map(
        ([name, type]) => `const ${type} ${name}[] = {${[...(rows[name] ?? []), '{}'].join(',\n')}};`,
      ),
      'void run(const Call& call) {',
      'Locals locals;',
      'Value* const outputs = call.outputs;',
      ...this.#copies.inputs,
      `${returns ? 'locals.result = ' : ''}${callee}(${passed.join(', ')});`,
      ...this.#copies.outputs,
      '}',
      `const Entry entry{${JSON.stringify(entryPoint.name)}, FunctionType::${syntax.keyword}, ${lists.join(', ')}, ${derivatives}, ${earlyTests}, run, ${this.#patch()}, ${this.#mesh}, ${this.#payload}};`,
    ].join('\n');
  }
}

export interface Callers {
  readonly code: string;
  /** Why an entry point was left out, by its name. The others in its library can still run. */
  readonly unsupported: ReadonlyMap<string, Unsupported>;
}

export function writeCallers(analysis: Analysis): Callers {
  const unsupported = new Map<string, Unsupported>();
  const callers = analysis.entries.flatMap((entry) => {
    try {
      return [new Caller(analysis, entry).write()];
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      unsupported.set(entry.entryPoint.name, error);
      return [];
    }
  });
  const code = [
    '\n#line 1 "caller"',
    'namespace __msl {',
    ...callers.map((caller, index) => `namespace entry${index} {\n${caller}\n}`),
    `const Entry* const entries[] = {${callers.map((_, index) => `&entry${index}::entry, `).join('')}nullptr};`,
    'extern "C" __attribute__((visibility("default"))) const Module interstage_module{',
    `{entries, ${callers.length}}, &services, __start_threadgroup_memory, __stop_threadgroup_memory};`,
    '}\n',
  ].join('\n');
  return { code, unsupported };
}
