import { required } from '../../base/errors.js';
import type { BindingMoves } from '../../interface/module.js';
import { encodeModule } from './encode.js';
import { Decoration } from './grammar.generated.js';
import { parseModule } from './parse.js';

export function rebindSpirv(words: Uint32Array, file: string, moves: BindingMoves): Uint32Array {
  const module = parseModule(words, file);
  for (const [{ id }, binding] of moves)
    module.decorations.set(required(id, "a variable's id"), Decoration.Binding, [binding]);
  return encodeModule(module);
}
