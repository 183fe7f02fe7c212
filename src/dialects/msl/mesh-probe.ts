// The probe bodies of object and mesh functions. Each runs as one thread, and the mesh has one primitive.
import { required } from '../../base/errors.js';
import type { Variable } from '../../interface/module.js';
import type { ProbeBody } from '../../interface/probe.js';
import { block } from '../text/edits.js';
import type { Namer } from '../text/names.js';
import { builtInLeaf, type ProbeSyntax, probeStatements } from '../text/probe.js';
import { accessPath } from '../text/wrap.js';
import type { Entry } from './entry.js';
import { isClass } from './model.js';
import { attributeOf, type Declarator } from './syntax.js';
import { spell } from './tokens.js';

export interface MeshProbeSyntax extends ProbeSyntax {
  readonly fresh: Namer;
  /** Each declares a parameter, and returns its name. */
  keep(declarator: Declarator): string;
  add(name: string, declaration: string): string;
}

function meshStatements(entry: Entry, body: ProbeBody, syntax: MeshProbeSyntax): string[] {
  const { fresh } = syntax;
  const parameter = entry.parameters.find(({ type }) => isClass(type, 'mesh'));
  const mesh = syntax.keep(required(parameter, 'a mesh parameter').syntax);
  const [index, out] = [fresh('corner'), fresh('made')];
  const own = { ...syntax, index: () => index, variable: () => out };
  const only = { ...body, reads: [], ranWord: undefined };
  const filling = (at: number, more: Partial<ProbeBody>): string[] => {
    const variable: Variable | undefined = body.entryPoint.outputs[at];
    const writes = body.writes.filter(({ leaf }) => leaf.variable === variable);
    return [
      `${spell(entry.mesh?.arguments[at] ?? [])} ${out} = {};`,
      ...probeStatements({ ...only, writes, ...more }, own),
    ];
  };
  const size = builtInLeaf(body, 'outputs', 'point_size');
  const vertex = [
    ...filling(0, {}),
    ...(size ? [`${accessPath(out, size)} = 1.0;`] : []),
    `${mesh}.set_vertex(${index}, ${out});`,
    `${mesh}.set_index(${index}, ${index});`,
  ];
  const hasPrimitive = body.entryPoint.outputs.length > 1;
  return [
    ...`for (uint ${index} = 0; ${index} < ${body.primitiveVertices}; ${index}++) ${block(vertex, '    ')}`.split('\n'),
    ...(hasPrimitive ? [...filling(1, { rows: 1, positionWord: undefined }), `${mesh}.set_primitive(0, ${out});`] : []),
    `${mesh}.set_primitive_count(1);`,
  ];
}

export function meshProbeStatements(entry: Entry, body: ProbeBody, syntax: MeshProbeSyntax): string[] {
  const payload = entry.parameters.find((each) => attributeOf(each.syntax, 'payload'));
  const name = payload && syntax.keep(payload.syntax);
  const isReference = payload?.type.kind === 'pointer' && payload.type.reference;
  const inPayload = { ...syntax, variable: () => (isReference ? `${name}` : `(*${name})`) };
  if (body.stage === 'mesh') {
    const reads = probeStatements({ ...body, writes: [], positionWord: undefined }, inPayload);
    return [...reads, ...meshStatements(entry, body, syntax)];
  }
  const grid = syntax.fresh('grid');
  return [
    ...probeStatements({ ...body, rows: 1 }, inPayload),
    `${syntax.add(grid, `metal::mesh_grid_properties ${grid}`)}.set_threadgroups_per_grid(uint3(1));`,
  ];
}
