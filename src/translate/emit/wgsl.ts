import type { Compilers } from '../../compilers/compilers.js';
import { applyEdits, type Edit, replacement } from '../../dialects/text/edits.js';
import { forEachNode, identifierOf, isKeyword, parseWgsl } from '../../dialects/wgsl/parse.js';
import type { Resource } from '../../interface/module.js';
import { type BindingPoint, type Origin, openLayout, type StageShader } from '../layout.js';
import { translate } from '../translate.js';
import { describeOrigin, type Emitted, isSplitSampler } from './emitted.js';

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

/** Resources keep their sets and bindings. What WGSL needs besides takes the bindings after the last of set 0. */
export async function emitWgsl(
  stages: readonly StageShader[],
  pipeline: readonly Resource[],
  compilers: Compilers,
): Promise<Emitted> {
  const next = Math.max(-1, ...pipeline.filter(({ set }) => set === 0).map(({ binding }) => binding)) + 1;
  const added: string[] = [];
  const parts: string[] = [];
  for (const stage of stages) {
    const taken = new Set<string>();
    const place = (origin: Origin): BindingPoint => {
      const label = describeOrigin(origin, stage.entryPoint);
      // An image that is both compared and sampled is declared twice.
      const key = taken.has(label) ? `${label}, a second time` : label;
      taken.add(label);
      if (key === label && 'element' in origin && origin.element === 0 && !isSplitSampler(origin, stage.entryPoint))
        return origin;
      if (!added.includes(key)) added.push(key);
      return { set: 0, binding: next + added.indexOf(key) };
    };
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
    notes: added.map((label, index) => `${label}: now at group 0, binding ${next + index}`),
  };
}
