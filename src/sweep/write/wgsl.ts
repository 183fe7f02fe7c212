import type { Attributes, Declaration, VectorType } from '../../interface/types.js';
import type { Link } from '../pipeline.js';
import type { CodingStyle } from '../shape.js';
import { passingOf } from './passing.js';
import {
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

const vector = ({ scalar, width }: VectorType): string => (width === 1 ? scalar : `vec${width}${scalar[0]}`);

function attributesOf({ builtIn, location, interpolation, sampling }: Attributes, link?: Link): string {
  return words(
    builtIn && `@builtin(${builtIn})`,
    location !== undefined && !link?.port.implicit && `@location(${location})`,
    interpolation && `@interpolate(${interpolation}${sampling ? `, ${sampling}` : ''})`,
  );
}

function head(result: string | undefined, name: string, parameters: readonly string[]): string {
  return `fn ${name}(${parameters.join(', ')})${result ? ` -> ${result}` : ''}`;
}

function open(styles: readonly CodingStyle[]): Syntax {
  const structs = new Structs('');
  if (styles.includes('leftover')) {
    structs.name(['@location(0) first: mat2x2f,', '@location(0) @interpolate(flat) second: f32,'], 'Leftover');
  }

  const spell = speller({
    structs,
    vector,
    matrix: ({ columns, rows }) => `mat${columns}x${rows}f`,
    member: (each, link) => `${declared(each, link)},`,
  });
  const typed: Syntax['typed'] = (type, name, link) => `${name}: ${spell(type, link)}`;

  function declared({ name, type, attributes }: Declaration, link?: Link): string {
    return words(attributesOf(attributes, link), typed(type, name, link));
  }

  function frame(context: StageContext): Frame {
    const { stage } = context;
    const passing = passingOf(context, { structs, typed }, declared, ',');
    const taken = [...passing.taken, ...(stage === 'vertex' ? ['@builtin(vertex_index) index: u32'] : [])];
    return {
      ...passing,
      declarations: [],
      signature: [`@${stage} ${head(passing.result, entryName(stage), taken)}`],
      index: stage === 'vertex' ? 'i32(index)' : `i32(${passing.inputPosition}.x)`,
      returns: true,
    };
  }

  return {
    ...{ preamble: [], structs, vector, typed, head, frame },
    local: (declaration, value) => `var ${declaration}${value === undefined ? '' : ` = ${value}`};`,
    choose: (values) => `array(${values.join(', ')})[v]`,
  };
}

export const wgsl: LanguageWriter = { fileName: fileNamer('wgsl'), entryName, open };
