import type { Compilers } from '../../compilers/compilers.js';
import { applyEdits, type Edit, replacement } from '../../dialects/text/edits.js';
import { forEachNode, identifierOf, isKeyword, parseWgsl } from '../../dialects/wgsl/parse.js';
import { openLayout, type StageShader } from '../layout.js';
import { translate } from '../translate.js';
import type { Emitted } from './emitted.js';
import type { WgslBindings } from './wgsl-bindings.js';

/** naga gives no local the name of a global, so every mention of the name means the global. */
function renameGlobals(text: string, rename: (name: string) => string): string {
  const source = { file: 'the translation', text };
  const { globals } = parseWgsl(source);
  const edits: Edit[] = [];
  const edit = (start: number, name: string): number =>
    edits.push(replacement({ start, end: start + name.length }, rename(name)));
  for (const [name, global] of globals) {
    edit(global.name.start, name);
    forEachNode(global, (node) => {
      const mentioned = identifierOf(node) ?? '';
      if (globals.has(mentioned)) edit(node.start, mentioned);
    });
  }
  return applyEdits(source, edits);
}

const DIRECTIVE = /^(enable|requires|diagnostic)\b.*;\n/gm;

/** `stages` are one file's, and `bindings` the whole pipeline's. */
export async function emitWgsl(
  stages: readonly StageShader[],
  bindings: WgslBindings,
  compilers: Compilers,
): Promise<Emitted> {
  const notes = new Set<string>();
  const parts: string[] = [];
  for (const stage of stages) {
    const place = bindings.placerFor(stage.entryPoint, notes);
    const { code } = await translate(stage, 'wgsl', openLayout(stage.entryPoint, place), compilers);
    const { name, stage: kind } = stage.entryPoint;
    const unique = stages.filter(({ entryPoint }) => entryPoint.name === name).length === 1;
    const entry = unique && /^[A-Za-z]\w*$/.test(name) && !isKeyword(name) ? name : `${kind}_main`;
    const prefix = stages.length > 1 || entry !== 'main' ? `${entry}_` : '';
    parts.push(
      renameGlobals(String(code), (global) => (global === 'main' ? entry : prefix + global.replace(/^_/, ''))),
    );
  }
  const directives = new Set(parts.flatMap((part) => part.match(DIRECTIVE) ?? []));
  return {
    code: [...directives].join('') + parts.map((part) => part.replace(DIRECTIVE, '')).join('\n'),
    notes: [...notes],
  };
}
