import type { BindingMoves } from '../../interface/module.js';
import type { SourceText } from '../../interface/source.js';
import { analyse } from './analyse.js';
import { Editor } from './editor.js';
import { resourcesIn } from './resources.js';

export function rebindMsl(source: SourceText, moves: BindingMoves): string {
  const { unit, entries } = analyse(source);
  const editor = new Editor(unit);
  const declared = entries.flatMap(({ parameters }) => parameters.flatMap(resourcesIn));
  for (const [{ span, name }, binding] of moves) {
    const { attributes = [] } = declared.find(({ syntax }) => syntax.span.start === span?.start)?.syntax ?? {};
    const index = attributes.find((each) => ['buffer', 'texture', 'sampler'].includes(each.name));
    if (index) editor.replace(index.range, `${index.name}(${binding})`, `\`${name}\``);
  }
  return editor.apply();
}
