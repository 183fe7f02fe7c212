// Every diagnostic code. A code never changes its meaning; docs/diagnostics.md shows each.

/**
 * What `legalize` can do about a fault. Absent: it depends on the case.
 * - `automatic`, `between-stages`: it repairs the fault; the second only where the fault is in a varying.
 * - `needs-guess`: the stages disagree, and nothing says which is right.
 * - `never`: a value would change its type, or something would have to be invented.
 */
export type Repair = 'automatic' | 'between-stages' | 'needs-guess' | 'never';

interface CodeTraits {
  readonly remedy: string;
  readonly repair?: Repair;
  /** Flattening clears it, so even as a warning it calls for a rewrite. */
  readonly flattens?: true;
  /** It is interstage that gives up, so it says nothing of what the API would do. */
  readonly ours?: true;
}

const TABLE = {
  'nested-io': { remedy: 'flatten the struct', repair: 'automatic', flattens: true },
  'composite-io': { remedy: 'give each element a declaration of its own', repair: 'automatic', flattens: true },
  'attribute-on-wrapper': {
    remedy: 'move the attribute to the scalars and vectors inside',
    repair: 'automatic',
    flattens: true,
  },
  'stale-attributes': { remedy: 'take the IO attributes off this struct', repair: 'automatic' },
  'misplaced-attribute': { remedy: 'remove the attribute' },
  'invalid-attribute': { remedy: 'write the attribute as the language defines it', repair: 'never' },
  'invalid-type': { remedy: 'use a scalar or vector type that the interface allows', repair: 'never' },
  'invalid-component': { remedy: 'choose a component from which the whole type fits in its location' },
  'missing-location': { remedy: 'number it', repair: 'automatic' },
  'location-overlap': { remedy: 'move one of them', repair: 'between-stages' },
  'duplicate-name': { remedy: 'give each a name of its own', flattens: true },
  'dual-source': { remedy: 'declare two outputs of one type at location 0, with indices 0 and 1' },
  'invalid-built-in': {
    remedy: 'declare the built-in once, in the stage and with the type that it is defined for',
    repair: 'never',
  },
  'missing-position': { remedy: 'add a four-component float output that is the position built-in', repair: 'never' },
  'missing-array': { remedy: 'declare it as an array with one element for each vertex or primitive', repair: 'never' },
  'integer-not-flat': { remedy: 'mark it flat', repair: 'automatic' },
  'limit-exceeded': { remedy: 'use fewer or lower locations' },
  'missing-output': { remedy: 'write it in the earlier stage, or remove the input' },
  'type-mismatch': { remedy: 'declare the same type in both stages', repair: 'needs-guess' },
  'wider-input': { remedy: 'widen the output, or narrow the input', repair: 'needs-guess' },
  'narrower-input': { remedy: 'widen the input and ignore the extra components', repair: 'automatic' },
  'shape-mismatch': { remedy: 'declare both alike, or flatten both', repair: 'automatic' },
  'rate-mismatch': {
    remedy: 'declare it per vertex, per patch or per primitive in both stages alike',
    repair: 'needs-guess',
  },
  'interpolation-mismatch': { remedy: 'declare the same interpolation in both stages' },
  'flat-on-output-only': { remedy: 'mark the fragment input flat too, or take flat off the output' },
  'invariant-mismatch': { remedy: 'mark it invariant in both stages or in neither' },
  'crossed-names': { remedy: 'make the stages agree: `interstage legalize --relocate` matches them by name' },
  'one-sided-user-name': { remedy: 'give both the same user name', repair: 'automatic' },
  'built-in-mismatch': { remedy: 'declare the same built-ins in both stages', repair: 'needs-guess' },
  'record-drift': { remedy: "give the reader's record the writer's layout", repair: 'automatic' },
  'binding-conflict': { remedy: 'give each a binding of its own', repair: 'never' },
  'layout-mismatch': { remedy: 'declare the same block in both stages' },
  'missing-attribute': { remedy: 'add an attribute at that location, or remove the input', repair: 'never' },
  'format-mismatch': { remedy: 'change the format or the declaration, so that they agree', repair: 'never' },
  'narrower-output': { remedy: 'widen the output', repair: 'automatic' },
  'unwritten-target': { remedy: "add the output, or set the target's write mask to 0", repair: 'never' },
  'missing-blend-source': { remedy: 'write what the blend reads, or choose other blend factors', repair: 'never' },
  'missing-attachment': { remedy: 'add the attachment, or remove the output', repair: 'never' },
  'missing-point-size': { remedy: 'write a point size', repair: 'automatic' },
  'topology-mismatch': { remedy: 'draw with the topology that the stages take', repair: 'never' },
  'missing-constant': { remedy: 'set the constant, or give it a default', repair: 'never' },
  'unsupported-feature': { remedy: 'do without it, or choose a target that has it', repair: 'never' },
  'wrong-conversion': { remedy: 'declare the same plain variables in both stages, and read each' },
  undecidable: { remedy: 'run the pipeline with its constants set, so that the API judges it' },
  'missing-stage': { remedy: 'name every stage of the pipeline' },
  'unsupported-stage': { remedy: 'choose a target that has this stage', repair: 'never' },
  'no-translation': { remedy: 'check it with `--target metal`', repair: 'never' },
  syntax: { remedy: 'correct the source' },
  'unsupported-extension': { remedy: 'do without the extension' },
  'malformed-module': { remedy: 'see what spirv-val says of the module' },
  'compile-failed': { remedy: 'correct the source' },
  'no-entry-point': { remedy: 'name a file that has an entry point', ours: true },
  'recursive-type': { remedy: 'break the cycle', repair: 'never' },
  'too-large': { remedy: 'stay within the limits that docs/interfaces.md states', repair: 'never', ours: true },
  refused: { remedy: 'make this change by hand', ours: true },
} satisfies Record<string, CodeTraits>;

export type DiagnosticCode = keyof typeof TABLE;

export const CODES: Readonly<Record<DiagnosticCode, CodeTraits>> = TABLE;
