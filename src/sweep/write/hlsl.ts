// HLSL, and Slang, which takes the same text.
import { HLSL_STAGES } from '../../compilers/entry-points.js';
import type { Declaration } from '../../interface/types.js';
import type { Link } from '../pipeline.js';
import { passingOf } from './passing.js';
import {
  C_FAMILY,
  cArray,
  cMatrix,
  cTyped,
  cVector,
  entryName,
  type Frame,
  fileNamer,
  type LanguageWriter,
  type StageContext,
  Structs,
  type Syntax,
  words,
} from './syntax.js';

const INTERPOLATIONS = { flat: 'nointerpolation', linear: 'noperspective', perspective: 'linear' } as const;

const FACTORS = ['float edges[3] : SV_TessFactor;', 'float inside : SV_InsideTessFactor;'];

function open(): Syntax {
  const structs = new Structs(';');

  const typed = cTyped({
    structs,
    vector: cVector,
    matrix: cMatrix,
    member: (each, link) => `${declared(each, link)};`,
  });

  function declared({ name, type, attributes }: Declaration, link?: Link): string {
    const { builtIn, location, interpolation, sampling } = attributes;
    const located = location !== undefined;
    const isColor = link?.role === 'colors';
    return words(
      located && !isColor && !link?.port.implicit && `[[vk::location(${location})]]`,
      interpolation && !(sampling && interpolation === 'perspective') && INTERPOLATIONS[interpolation],
      sampling,
      // Direct3D gives each column a register unless it is told otherwise, and the vertex buffer holds rows.
      link?.role === 'attributes' && link.port.implicit && cArray(type).core.kind === 'matrix' && 'row_major',
      typed(type, name, link),
      builtIn ? ': SV_Position' : located && `: ${isColor ? 'SV_Target' : 'TEXCOORD'}${location}`,
    );
  }

  function frame(context: StageContext): Frame {
    const { stage } = context;
    const passing = passingOf(context, { structs, typed }, declared, ';');
    const { given, result, taken } = passing;
    const entry = (attributes: string, type: string | undefined, ...parameters: string[]): string[] => [
      words(`[shader("${HLSL_STAGES[stage]}")]`, attributes),
      C_FAMILY.head(type, entryName(stage), parameters),
    ];
    const common = { ...passing, declarations: [], index: 'int(index)', returns: true };
    const takes = (declaration: string): Pick<Frame, 'parameters'> => ({
      parameters: [{ name: 'given', declaration }],
    });
    const looping = { ...common, index: undefined, returns: false };
    switch (stage) {
      case 'tessellation-control': {
        const [factors, patch] = [structs.name(FACTORS, 'Factors'), `InputPatch<${given}, 3> given`];
        const attributes = [
          '[domain("tri")] [partitioning("integer")] [outputtopology("triangle_ccw")]',
          '[outputcontrolpoints(3)] [patchconstantfunc("factorsOf")]',
        ];
        return {
          ...common,
          ...takes(patch),
          declarations: [
            `${factors} factorsOf() {`,
            `  ${factors} factors = { { 1.0, 1.0, 1.0 }, 1.0 };`,
            '  return factors;',
            '}',
          ],
          signature: entry(attributes.join(' '), result, patch, 'uint index : SV_OutputControlPointID'),
        };
      }
      case 'tessellation-evaluation': {
        const [factors, patch] = [structs.name(FACTORS, 'Factors'), `const OutputPatch<${given}, 3> given`];
        return {
          ...common,
          ...takes(patch),
          signature: entry('[domain("tri")]', result, `${factors} factors`, 'float3 at : SV_DomainLocation', patch),
          index: 'int(at.y + 2.0 * at.z + 0.5)',
        };
      }
      case 'geometry': {
        const [points, stream] = [`${given} given[3]`, `inout TriangleStream<${result}> stream`];
        const signature = entry('[maxvertexcount(3)]', undefined, `triangle ${points}`, stream);
        return { ...looping, ...takes(points), signature, emit: ['stream.Append(result);'] };
      }
      case 'mesh': {
        const outputs = [`out vertices ${result} points[3]`, 'out indices uint3 corners[1]'];
        return {
          ...looping,
          signature: entry('[numthreads(1, 1, 1)] [outputtopology("triangle")]', undefined, ...outputs),
          opening: ['SetMeshOutputCounts(3, 1);', 'corners[0] = uint3(0, 1, 2);'],
          emit: ['points[v] = result;'],
        };
      }
      case 'fragment':
        return { ...common, signature: entry('', result, ...taken), index: `int(${passing.inputPosition}.x)` };
      default:
        return { ...common, signature: entry('', result, ...taken, 'uint index : SV_VertexID') };
    }
  }

  return { ...C_FAMILY, preamble: [], structs, vector: cVector, typed, frame };
}

export const hlsl: LanguageWriter = { fileName: fileNamer('hlsl'), entryName, open };
export const slang: LanguageWriter = { ...hlsl, fileName: fileNamer('slang') };
