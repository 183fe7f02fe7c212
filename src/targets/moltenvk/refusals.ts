// The interfaces that MoltenVK's SPIRV-Cross refuses to convert, whether or not the shader accesses them.
import type { Fault } from '../../interface/diagnostic.js';
import { isUnused, type Leaf } from '../../interface/leaves.js';
import { typeName } from '../../interface/types.js';
import { nodeFaults } from '../declarations.js';
import { atLeaf, type Finding, type Node, type Side, sideName } from '../side.js';
import { MOLTENVK } from './version.js';

const refused = (what: string): string => `${MOLTENVK} fails to convert ${what}, and creates no pipeline`;

/** A record keeps its arrays and matrices, but `[[stage_in]]` and a function's result need them flattened. */
function compositeFinding(side: Side, { declaration: { type, attributes }, depth, path }: Node): Finding | undefined {
  const message = `${sideName(side)} \`${path}\` is ${typeName(type)}`;
  if (type.kind === 'array' && (type.element.kind === 'array' || type.element.kind === 'matrix')) {
    const rule = refused(`an array of ${type.element.kind === 'array' ? 'arrays' : 'matrices'} here`);
    return { code: 'composite-io', message, rule, repair: 'automatic' };
  }
  if (type.kind !== 'array' || depth === 0 || attributes.component === undefined) return undefined;
  const rule = refused('a member that is an array and has a Component');
  return { code: 'composite-io', message: `${message}, and has a Component`, rule, repair: 'automatic' };
}

function variableFinding(side: Side, { declaration: { attributes }, depth, path }: Node): Finding | undefined {
  if (depth > 0) return undefined;
  const subject = `${sideName(side)} \`${path}\``;
  if (attributes.perVertex) {
    const rule = refused('an input that is not interpolated, though it offers barycentric coordinates');
    return { code: 'unsupported-feature', message: `${subject} is PerVertexKHR`, rule };
  }
  if (!attributes.component || !side.entryPoint.stage.startsWith('tessellation')) return undefined;
  return {
    code: 'invalid-component',
    message: `${subject} starts at component ${attributes.component}`,
    rule: refused("a Component on a tessellation stage's variable"),
    remedy: 'give it a location of its own',
  };
}

function barycentricFaults(side: Side): Fault[] {
  const isBarycentric = (leaf: Leaf): boolean => /^BaryCoord/.test(leaf.attributes.builtIn ?? '') && !isUnused(leaf);
  const [first, second] = side.leaves.filter(isBarycentric);
  if (!first || !second) return [];
  const message = `\`${first.path}\` and \`${second.path}\` are both read`;
  const rule = refused('a shader that reads both kinds of barycentric coordinates');
  return [atLeaf(side, second, { code: 'unsupported-feature', message, rule })];
}

export function refusalFaults(side: Side, isRecord: boolean): Fault[] {
  return [
    ...(isRecord ? [] : nodeFaults(side, (node) => compositeFinding(side, node))),
    ...nodeFaults(side, (node) => variableFinding(side, node)),
    ...barycentricFaults(side),
  ];
}
