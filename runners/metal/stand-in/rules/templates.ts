// A template is read once with unknown arguments, and again for each set of arguments that it is used with.
import { readDeclarator, readSpecifiers } from './declarators.js';
import { NotFollowed, type Reader } from './reader.js';
import { describe, Scope, TEMPORARY, type Type, UNKNOWN } from './types.js';

export interface TemplateParameter {
  readonly name: string;
  readonly kind: 'type' | 'value' | 'pack';
}

/** Past these, a template's further uses are unknown, so that a recursive template takes bounded time. */
const MOST_INSTANCES = 64;
const LONGEST_ARGUMENTS = 400;

/** From the `<` after `template`. */
export function readTemplateParameters(reader: Reader): TemplateParameter[] {
  const close = reader.closingAngle();
  if (close === undefined) throw new NotFollowed();
  const parameters: TemplateParameter[] = [];
  while (++reader.at < close) {
    const start = reader.at;
    if (reader.accept('template')) readTemplateParameters(reader);
    const isType = /^(typename|class)$/.test(reader.peek()) && !/^(::|<)$/.test(reader.peek(2));
    if (isType) reader.at++;
    else readSpecifiers(reader);
    const isPack = reader.accept('...');
    const name = isType ? reader.peek() : readDeclarator(reader, UNKNOWN).name;
    parameters.push({
      name,
      kind: isPack || reader.words.at(start) === 'template' ? 'pack' : isType ? 'type' : 'value',
    });
    while (reader.at < close && reader.peek() !== ',')
      reader.at = reader.closingAngle() ?? reader.words.after(reader.at);
    if (reader.at >= close) break;
  }
  reader.at = close + 1;
  return parameters;
}

export type Arguments = ReadonlyMap<string, Type>;

export function bindExplicit(parameters: readonly TemplateParameter[], explicit: readonly Type[]): Map<string, Type> {
  const bound = new Map<string, Type>();
  for (const [index, { name, kind }] of parameters.entries()) {
    const type = explicit[index];
    if (kind === 'pack' || !type) break;
    bound.set(name, type);
  }
  return bound;
}

export function templateScope(outer: Scope, parameters: readonly TemplateParameter[], bound?: Arguments): Scope {
  const scope = new Scope(outer);
  for (const { name, kind } of parameters) {
    const type = kind === 'pack' ? UNKNOWN : (bound?.get(name) ?? { kind: 'unknown', parameter: name });
    scope.declare(name, kind === 'value' ? { kind: 'variable', type: TEMPORARY } : { kind: 'type', type });
  }
  return scope;
}

/** Calls `read` once for each set of arguments. `fallback` serves a use inside that very instance, too. */
export function instances<T>(
  outer: Scope,
  parameters: readonly TemplateParameter[],
  fallback: T,
  read: (scope: Scope, label: string) => T,
): (bound: Arguments) => T {
  const made = new Map<string, T>();
  return (bound) => {
    const label = parameters.map(({ name }) => describe(bound.get(name) ?? UNKNOWN)).join(', ');
    if (!made.has(label) && made.size < MOST_INSTANCES && label.length < LONGEST_ARGUMENTS) {
      made.set(label, fallback);
      made.set(label, read(templateScope(outer, parameters, bound), label));
    }
    return made.get(label) ?? fallback;
  };
}
