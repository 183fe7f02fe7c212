// WGSL text to `wesl`'s syntax tree, less what only WESL allows.
import {
  type AbstractElem,
  type AliasElem,
  type ConstElem,
  type FnElem,
  type GlobalVarElem,
  type OverrideElem,
  parseSrcModule,
  type StructElem,
  WeslParseError,
  WeslStream,
} from 'wesl/core';
import { ShaderError, type ShaderErrorCode } from '../../interface/shader-error.js';
import type { SourceText, Span } from '../../interface/source.js';
import type { Range } from '../text/edits.js';
import { IMPLIED_EXTENSIONS } from './extensions.js';
import { type Plain, plainWgsl } from './plain.js';

export type Global = AliasElem | ConstElem | FnElem | GlobalVarElem | OverrideElem | StructElem;
export type Node = Exclude<AbstractElem, { kind: 'synthetic' }>;

export interface Unit extends Pick<Plain, 'depthModes'> {
  readonly source: SourceText;
  /** In source order. */
  readonly globals: ReadonlyMap<string, Global>;
  readonly enabled: ReadonlySet<string>;
  /** For each global, the globals that it names, each at its first mention. */
  readonly mentions: ReadonlyMap<Global, ReadonlyMap<Global, Range>>;
}

export function spanOf({ source }: Pick<Unit, 'source'>, { start, end }: Range): Span {
  return { source, start, end };
}

export function textOf({ source }: Unit, { start, end }: Range): string {
  return source.text.slice(start, end);
}

export function fail(unit: Pick<Unit, 'source'>, at: Range, reason: string, code: ShaderErrorCode = 'syntax'): never {
  throw new ShaderError(code, reason, spanOf(unit, at));
}

export function nameOf({ name }: Pick<Global, 'name'>): string {
  return (name.kind === 'typeDecl' ? name.decl : name).ident.originalName;
}

/** The identifier of a reference or of a type, with or without a template list. */
export function identifierOf(node: Node): string | undefined {
  if (node.kind === 'ref') return node.ident.originalName;
  return node.kind === 'type' ? node.name.originalName : undefined;
}

export function globalsOf<K extends Global['kind']>({ globals }: Unit, kind: K): Extract<Global, { kind: K }>[] {
  return [...globals.values()].filter((global): global is Extract<Global, { kind: K }> => global.kind === kind);
}

export function needExtension(unit: Unit, extension: string, what: string, at: Range): void {
  if (!unit.enabled.has(extension)) fail(unit, at, `${what} needs \`enable ${extension};\``);
}

export function isKeyword(word: string): boolean {
  return new WeslStream(word, false).peek()?.kind === 'keyword';
}

/** The comments inside a range, each line comment with the line ending that closes it. */
export function commentsIn(unit: Unit, range: Range): Range[] {
  const text = textOf(unit, range);
  const stream = new WeslStream(text);
  while (stream.nextToken());
  return stream
    .commentRuns()
    .flat()
    .map(({ style, start, end }) => {
      const lineEnding = style === 'block' ? 0 : text.startsWith('\r\n', end) ? 2 : 1;
      return { start: range.start + start, end: range.start + end + lineEnding };
    });
}

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null && 'kind' in value && 'start' in value;
}

/**
 * Every node of a subtree, with the offset at which the scope around it ends. It does not recurse: a sum of ten
 * thousand terms is a tree of that depth.
 */
export function forEachNode(root: Node, visit: (node: Node, scopeEnd: number) => void): void {
  const pending: [Node, number][] = [[root, root.end]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, outerEnd] = next;
    visit(node, outerEnd);
    const scopeEnd = node.kind === 'block' || node.kind === 'for' ? node.end : outerEnd;
    for (const field of Object.values(node.kind === 'attribute' ? node.attribute : node)) {
      if (Array.isArray(field)) {
        for (const item of field) if (isNode(item)) pending.push([item, scopeEnd]);
      } else if (isNode(field)) {
        // A loop's `continuing` is also the last statement of its body.
        if (node.kind !== 'loop' || field.kind !== 'continuing') pending.push([field, scopeEnd]);
      }
    }
  }
}

function refuseWesl(source: SourceText, node: Node): void {
  const conditional = node.kind === 'attribute' && ['@if', '@elif', '@else'].includes(node.attribute.kind);
  const what = conditional
    ? `\`${node.attribute.kind}\``
    : node.kind === 'import'
      ? '`import`'
      : identifierOf(node)?.includes('::') && 'a path with `::`';
  if (what) fail({ source }, node, `${what} is WESL, not WGSL: link the shader first`);
}

/**
 * Scopes go by position: a local name hides a global one from the end of its declaration to the end of its block, and
 * a parameter does so in the body alone. `wesl`'s own binder takes the second `x` of `let x = x;` for the local.
 */
function mentionsOf(source: SourceText, global: Global, globals: ReadonlyMap<string, Global>): Map<Global, Range> {
  const events: { named: Global; at: number; mention?: Range; until?: number }[] = [];
  function hide(declaration: Pick<Global, 'name'>, at: number, until: number): void {
    const named = globals.get(nameOf(declaration));
    if (named) events.push({ named, at, until });
  }
  forEachNode(global, (node, scopeEnd) => {
    refuseWesl(source, node);
    const named = globals.get(identifierOf(node) ?? '');
    if (named) events.push({ named, at: node.start + 0.5, mention: node });
    if (node.kind === 'fn') for (const parameter of node.params) hide(parameter, node.body.start, node.end);
    if (node !== global && (node.kind === 'let' || node.kind === 'var' || node.kind === 'const')) {
      hide(node, node.end, scopeEnd);
    }
  });
  const hiddenUntil = new Map<Global, number>();
  const mentions = new Map<Global, Range>();
  for (const { named, at, mention, until = 0 } of events.sort((a, b) => a.at - b.at)) {
    const hidden = hiddenUntil.get(named) ?? 0;
    if (!mention) hiddenUntil.set(named, Math.max(hidden, until));
    else if (at > hidden && !mentions.has(named)) mentions.set(named, mention);
  }
  return mentions;
}

function declarationsOf(source: SourceText, text: string): AbstractElem[] {
  const module = { modulePath: 'package::main', debugFilePath: source.file, src: text };
  let diagnostics: WeslParseError['diagnostics'];
  let declarations: AbstractElem[] = [];
  try {
    const tree = parseSrcModule(module, { keepComments: false });
    [diagnostics, declarations] = [tree.diagnostics, tree.moduleElem.decls];
  } catch (error) {
    if (!(error instanceof WeslParseError)) throw error;
    ({ diagnostics } = error);
  }
  const [first] = diagnostics;
  if (!first) return declarations;
  if (/nested too deeply|call stack/.test(first.message)) {
    fail({ source }, first, 'brackets, operators or comments nest too deeply', 'too-large');
  }
  return fail({ source }, first, first.message.replace(/^./, (letter) => letter.toLowerCase()).replace(/!$/, ''));
}

/** Most text needs nothing, and is spared the pass that makes it plain. */
function plainDeclarationsOf(source: SourceText): [AbstractElem[], Unit['depthModes']] {
  try {
    return [declarationsOf(source, source.text), new Map()];
  } catch (error) {
    if (!(error instanceof ShaderError) || error.code !== 'syntax') throw error;
    const { text, depthModes } = plainWgsl(source);
    return [declarationsOf(source, text), depthModes];
  }
}

export function parseWgsl(source: SourceText): Unit {
  const [declarations, depthModes] = plainDeclarationsOf(source);
  const globals = new Map<string, Global>();
  const enabled = new Set<string>();
  for (const node of declarations) {
    switch (node.kind) {
      case 'alias':
      case 'const':
      case 'fn':
      case 'gvar':
      case 'override':
      case 'struct':
        if (globals.has(nameOf(node))) fail({ source }, node.name, `\`${nameOf(node)}\` is declared twice`);
        globals.set(nameOf(node), node);
        break;
      case 'synthetic':
        break;
      default:
        forEachNode(node, (inner) => refuseWesl(source, inner));
        if (node.kind === 'directive' && node.directive.kind === 'enable') {
          for (const { name } of node.directive.extensions) enabled.add(name).add(IMPLIED_EXTENSIONS.get(name) ?? name);
        }
    }
  }
  const mentions = new Map([...globals.values()].map((global) => [global, mentionsOf(source, global, globals)]));
  return { source, globals, enabled, mentions, depthModes };
}
