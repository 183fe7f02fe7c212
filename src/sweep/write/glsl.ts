import { STAGE_EXTENSIONS } from '../../compilers/language.js';
import type { Stage, Variable } from '../../interface/module.js';
import type { Attributes, Scalar, VectorType } from '../../interface/types.js';
import { readsArrays } from '../shape.js';
import {
  braces,
  C_FAMILY,
  cArray,
  cTyped,
  cVector,
  type Frame,
  type LanguageWriter,
  type StageContext,
  Structs,
  type Syntax,
  words,
} from './syntax.js';

const PREFIXES: Readonly<Partial<Record<Scalar, string>>> = { f64: 'd', i32: 'i', u32: 'u' };
const INTERPOLATIONS = { flat: 'flat', linear: 'noperspective', perspective: 'smooth' } as const;
const RATES = { patch: 'patch', primitive: 'perprimitiveEXT', vertex: undefined } as const;

const STAGES: Readonly<Partial<Record<Stage, Partial<Frame>>>> = {
  vertex: { index: 'gl_VertexIndex' },
  'tessellation-control': {
    declarations: ['layout(vertices = 3) out;'],
    index: 'gl_InvocationID',
    opening: ['gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);', 'gl_TessLevelInner = float[](1.0, 1.0);'],
  },
  'tessellation-evaluation': {
    declarations: ['layout(triangles) in;'],
    index: 'int(gl_TessCoord.y + 2.0 * gl_TessCoord.z + 0.5)',
  },
  geometry: {
    declarations: ['layout(triangles) in;', 'layout(triangle_strip, max_vertices = 3) out;'],
    inputPosition: 'gl_in[i].gl_Position',
    emit: ['EmitVertex();'],
  },
  mesh: {
    declarations: ['layout(local_size_x = 1) in;', 'layout(triangles, max_vertices = 3, max_primitives = 1) out;'],
    opening: ['SetMeshOutputsEXT(3, 1);', 'gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);'],
    position: 'gl_MeshVerticesEXT[v].gl_Position',
  },
  fragment: { index: 'int(gl_FragCoord.x)' },
};

function vector(type: VectorType): string {
  return type.width === 1 ? cVector(type) : `${PREFIXES[type.scalar] ?? ''}vec${type.width}`;
}

function qualifiers({ location, component, interpolation, sampling, rate }: Attributes): string {
  const place = `location = ${location}${component === undefined ? '' : `, component = ${component}`}`;
  const layout = location !== undefined && `layout(${place})`;
  return words(layout, interpolation && INTERPOLATIONS[interpolation], sampling, rate && RATES[rate]);
}

function open(): Syntax {
  const structs = new Structs(';');
  const preamble = ['#version 450'];

  const typed: Syntax['typed'] = cTyped({
    structs,
    vector,
    matrix: ({ columns, rows }) => `mat${columns}x${rows}`,
    member: ({ type, name }) => `${typed(type, name)};`,
  });

  function declare({ name, type, attributes }: Variable, storage: 'in' | 'out', arrayed: boolean): string[] {
    const { core, lengths } = cArray(type);
    const [start, declarator] = [words(qualifiers(attributes), storage), arrayed ? `${name}[]` : name];
    if (core.kind !== 'struct' || !core.block) return [`${start} ${typed(type, declarator)};`];
    const members = core.members.map((each) => `${words(qualifiers(each.attributes), typed(each.type, each.name))};`);
    return braces(`${start} Block_${name}`, members, ` ${declarator}${lengths};`);
  }

  function frame({ stage, from, to }: StageContext): Frame {
    const inputIndex = ({ attributes }: Variable): string => (readsArrays(stage) && !attributes.rate ? '[i]' : '');
    const outputIndex = ({ attributes: { rate } }: Variable): string => {
      if (stage === 'mesh') return rate ? '[0]' : '[v]';
      return stage === 'tessellation-control' && !rate ? '[gl_InvocationID]' : '';
    };
    const { inputs } = from;
    if (stage === 'mesh' || inputs.variables.some(({ attributes }) => attributes.rate === 'primitive')) {
      preamble.push('#extension GL_EXT_mesh_shader : require');
    }
    const own = STAGES[stage];
    return {
      signature: ['void main()'],
      parameters: [],
      input: (variable) => variable.name + inputIndex(variable),
      output: (variable) => variable.name + outputIndex(variable),
      position: 'gl_Position',
      ...own,
      declarations: [
        ...(own?.declarations ?? []),
        ...inputs.variables.flatMap((variable) => declare(variable, 'in', inputIndex(variable) !== '')),
        ...to.outputs.variables.flatMap((variable) => declare(variable, 'out', outputIndex(variable) !== '')),
      ],
    };
  }

  return { ...C_FAMILY, preamble, structs, vector, typed, frame };
}

export const glsl: LanguageWriter = {
  fileName: ([stage = 'vertex']) => `shader.${STAGE_EXTENSIONS[stage]}`,
  entryName: () => 'main',
  open,
};
