import type { BindingMoves } from '../../interface/module.js';
import type { SourceText } from '../../interface/source.js';
import { applyEdits, replacement } from '../text/edits.js';
import { named } from './attributes.js';
import { parseWgsl } from './parse.js';

export function rebindWgsl(source: SourceText, moves: BindingMoves): string {
  const { globals } = parseWgsl(source);
  const edits = [...moves].flatMap(([{ name }, binding]) =>
    named(globals.get(name)?.attributes, ['binding']).map((attribute) =>
      replacement(attribute, `@binding(${binding})`),
    ),
  );
  return applyEdits(source, edits);
}
