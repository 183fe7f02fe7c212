import { TESSELLATION_BUFFERS } from '../../interface/tessellation.js';
import type { Attributes, Declaration } from '../../interface/types.js';
import type { Link } from '../pipeline.js';
import type { CodingStyle } from '../shape.js';
import { passingOf } from './passing.js';
import {
  C_FAMILY,
  cArray,
  cMatrix,
  cVector,
  entryName,
  type Frame,
  fileNamer,
  type LanguageWriter,
  type StageContext,
  Structs,
  type Syntax,
  speller,
  words,
} from './syntax.js';

const PLACES = { attributes: 'attribute(#)', varyings: 'user(locn#)', colors: 'color(#)', records: undefined } as const;

function attributesOf({ builtIn, location, interpolation, sampling = 'center' }: Attributes, link?: Link): string {
  const place = location !== undefined && link && !link.port.implicit && PLACES[link.role]?.replace('#', `${location}`);
  const smooth = `${sampling}_${interpolation === 'linear' ? 'no_' : ''}perspective`;
  const list = [builtIn, place, interpolation && (interpolation === 'flat' ? 'flat' : smooth)].filter(Boolean);
  return list.length > 0 ? `[[${list.join(', ')}]]` : '';
}

function open(styles: readonly CodingStyle[]): Syntax {
  const structs = new Structs(';');
  if (styles.includes('leftover')) {
    structs.name(['float2x2 first [[color(0)]];', 'float second [[color(0)]];'], 'Leftover');
  }

  const spell = speller({
    structs,
    vector: cVector,
    matrix: cMatrix,
    member: (each, link) => `${declared(each, link)};`,
  });

  /** The attributes go ahead of an array's brackets. */
  function declared({ name, type, attributes }: Declaration, link?: Link): string {
    const { core, lengths } = styles.includes('plain-arrays') ? cArray(type) : { core: type, lengths: '' };
    return words(spell(core, link), name, attributesOf(attributes, link), lengths);
  }

  const typed: Syntax['typed'] = (type, name, link) =>
    typeof type === 'string' ? `${type} ${name}` : declared({ name, type, attributes: {} }, link);

  function frame(context: StageContext): Frame {
    const { stage, from } = context;
    const passing = passingOf(context, { structs, typed }, declared, ';');
    const { given, result } = passing;
    const start = (keyword: string, type: string, ...parameters: (string | undefined)[]): string[] => [
      `${keyword} ${C_FAMILY.head(
        type,
        entryName(stage),
        parameters.filter((each) => each !== undefined),
      )}`,
    ];
    const common = { ...passing, declarations: [], index: 'int(index)', returns: true };
    if (stage === 'compute') {
      const records = `device ${result}* records [[buffer(${TESSELLATION_BUFFERS.output})]]`;
      const signature = start('kernel', 'void', records, 'uint index [[thread_position_in_grid]]');
      return { ...common, signature, emit: ['records[v] = result;'], returns: false };
    }
    if (stage === 'mesh') {
      const signature = start('[[mesh]]', 'void', `mesh<${result}, void, 3, 1, topology::triangle> made`);
      const emit = ['made.set_vertex(v, result);', 'made.set_index(v, v);'];
      return {
        ...common,
        signature,
        index: undefined,
        opening: ['made.set_primitive_count(1);'],
        emit,
        returns: false,
      };
    }
    const stageIn = given && `${given} given [[stage_in]]`;
    if (stage === 'fragment') {
      return { ...common, signature: start(stage, result, stageIn), index: `int(${passing.inputPosition}.x)` };
    }
    const index = 'uint index [[vertex_id]]';
    if (from.role !== 'records') return { ...common, signature: start(stage, result, stageIn, index) };
    const pointer = `const device ${given}* given`;
    return {
      ...common,
      signature: start(stage, result, `${pointer} [[buffer(${TESSELLATION_BUFFERS.input})]]`, index),
      parameters: [{ name: 'given', declaration: pointer }],
      input: ({ name }) => `given[v].${name}`,
    };
  }

  const preamble = ['#include <metal_stdlib>', 'using namespace metal;'];
  return { ...C_FAMILY, preamble, structs, vector: cVector, typed, frame };
}

export const msl: LanguageWriter = { fileName: fileNamer('metal'), entryName, open };
