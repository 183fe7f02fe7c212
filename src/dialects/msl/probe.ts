// A file with one entry point's stage IO and a probe body (see interface/probe.ts). Its structs stay as they are; its
// resources go, and so do the other entry points.
import { required, Unsupported } from '../../base/errors.js';
import type { Variable } from '../../interface/module.js';
import { type ProbeBody, probeBindingOf, REPORT_BINDING, TABLE_BINDING } from '../../interface/probe.js';
import type { SourceText } from '../../interface/source.js';
import { applyEdits, block, type Range, removal, replacement } from '../text/edits.js';
import { builtInLeaf, type ProbeSyntax, probeNames, probeStatements } from '../text/probe.js';
import { accessPath } from '../text/wrap.js';
import { analyse } from './analyse.js';
import { meshProbeStatements } from './mesh-probe.js';
import { attributeOf, type Declarator, type EntrySyntax, type Unit } from './syntax.js';
import { spell } from './tokens.js';
import { SCALAR_NAMES } from './types.js';

/** Undefined for what cannot be cut out of the file: a template, a header's function, or a macro's. */
function placeOf({ tokens, source }: Unit, { range, instance }: EntrySyntax): Range | undefined {
  const [first, last] = [tokens[range.from], tokens[range.to - 1]];
  if (instance || first?.source !== source || last?.source !== source || last.expanded) return undefined;
  return { start: first.start, end: last.end };
}

function declare({ typeText, attributes }: Declarator, name: string, unit: Unit): string {
  const written = attributes.map(({ range }) => spell(unit.tokens.slice(range.from, range.to)));
  return `${typeText} ${name}${written.length > 0 ? ` [[${written.join(', ')}]]` : ''}`;
}

export function writeMslProbe(source: SourceText, body: ProbeBody): string {
  const { unit, entries, model } = analyse(source);
  const entry = required(
    entries.find(({ entryPoint }) => entryPoint.name === body.entryPoint.name),
    'the entry point',
  );
  const { syntax, entryPoint } = entry;
  const place = placeOf(unit, syntax);
  if (!place)
    throw new Unsupported(`\`${syntax.name}\` is made by a template or a macro, so it has no body to replace`);
  const origin = (variable: Variable | undefined): Declarator =>
    required(variable && model.origins.get(variable), 'a parameter').syntax;

  const { fresh, table, report, out, index, pixel } = probeNames(source);
  const names = new Map<Variable, string>();
  const parameters = new Set<string>();
  function keep(declarator: Declarator, attribute?: string): string {
    const name = declarator.name || fresh('given');
    parameters.add(attribute ? `${declarator.typeText} ${name} [[${attribute}]]` : declare(declarator, name, unit));
    return name;
  }
  // A function that stands in for another kind can take none of that one's built-ins.
  const isOwnKind = body.stage === entryPoint.stage && body.stage !== 'compute';
  for (const variable of body.entryPoint.inputs) {
    // Function constants may have left other parameters out.
    const declared = entryPoint.inputs.find(
      ({ name, span }) => name === variable.name && span?.start === variable.span?.start,
    );
    const isRead = body.reads.some(({ leaf }) => leaf.variable === variable);
    if (isOwnKind || isRead) names.set(variable, keep(origin(declared)));
  }
  for (const record of body.records) {
    const declared = entryPoint.records.find(({ binding }) => binding === record.binding);
    const binding = probeBindingOf(body.entryPoint, record);
    const attribute = binding === record.binding ? undefined : `buffer(${binding})`;
    names.set(record.variable, keep(origin(declared?.variable), attribute));
  }
  function add(name: string, declaration: string): string {
    parameters.add(declaration);
    return name;
  }
  function builtIn(which: string, name: string, type: string): string {
    const leaf = builtInLeaf(body, 'inputs', which);
    const root = leaf && names.get(leaf.variable);
    return leaf && root ? accessPath(root, leaf) : add(name, `${type} ${name} [[${which}]]`);
  }
  const spelling: ProbeSyntax = {
    table: () => add(table, `const device float* ${table} [[buffer(${TABLE_BINDING})]]`),
    report: () => add(report, `device float* ${report} [[buffer(${REPORT_BINDING})]]`),
    index: () => builtIn(body.stage === 'compute' ? 'thread_position_in_grid' : 'vertex_id', index, 'uint'),
    pixel: () => builtIn('position', pixel, 'float4'),
    variable: (variable, element) => (names.get(variable) ?? out) + (element === undefined ? '' : `[${element}]`),
    scalar: (scalar) => SCALAR_NAMES[scalar],
  };
  const isMeshing = body.stage === 'task' || body.stage === 'mesh';
  const statements = isMeshing
    ? meshProbeStatements(entry, body, { ...spelling, fresh, keep, add })
    : probeStatements(body, spelling);

  const declared = entryPoint.outputs.length > 0 ? syntax.result.typeText : undefined;
  // A vertex function that returned nothing would draw nothing.
  const result =
    body.stage === 'compute' || isMeshing ? undefined : (declared ?? (body.stage === 'vertex' ? 'float4' : undefined));
  const lines = result ? [`${result} ${out} = {};`, ...statements, `return ${out};`] : statements;
  const hostName = attributeOf(syntax, 'host_name') ? `[[host_name(${JSON.stringify(syntax.hostName)})]] ` : '';
  const keyword = body.stage === 'compute' ? 'kernel' : isMeshing ? `[[${syntax.keyword}]]` : body.stage;
  const header = `${hostName}${keyword} ${result ?? 'void'} ${syntax.name}(${[...parameters].join(', ')})`;
  const others = entries.flatMap((other) => (other === entry ? [] : (placeOf(unit, other.syntax) ?? [])));
  return applyEdits(source, [
    ...others.map((range) => removal(source, range)),
    replacement(place, `${header}\n${block(lines, '    ')}`),
  ]);
}
