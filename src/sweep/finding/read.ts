// A finding's folder, read back for the HTML page.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { decodeText, readBytes } from '../../base/files.js';
import { LANGUAGE_TRAITS, STAGE_EXTENSIONS } from '../../compilers/language.js';
import type { SourceEvidence } from '../../harness/result.js';
import { MAX_SHADER_BYTES } from '../../interface/limits.js';

/** A file, and what a compiler made of it. */
export interface Listing extends SourceEvidence {
  readonly outputs: readonly SourceEvidence[];
}

export interface StoredFinding {
  /** The facts of its report, and what the compiler or the device said. */
  readonly account: string;
  readonly listings: readonly Listing[];
}

/** Binary SPIR-V always has its assembly beside it. */
const TEXT_EXTENSIONS = Object.entries(LANGUAGE_TRAITS).flatMap(([language, { extensions }]) =>
  language === 'spirv' ? [] : extensions,
);

const textOf = (path: string): string => decodeText(readBytes(path, MAX_SHADER_BYTES));
const stagesIn = ({ file }: SourceEvidence): number[] =>
  Object.entries(STAGE_EXTENSIONS).flatMap((names, at) =>
    file.split('.').some((part) => names.includes(part)) ? at : [],
  );

/** In the order of the pipeline. */
function shadersIn(folder: string): SourceEvidence[] {
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((file) => TEXT_EXTENSIONS.includes(extname(file).slice(1)))
    .map((file) => ({ file, source: textOf(join(folder, file)) }))
    .sort((a, b) => (stagesIn(a)[0] ?? -1) - (stagesIn(b)[0] ?? -1));
}

/** `scene` is the path that `writeFinding` gave. Throws `UserError` if the folder cannot be read. */
export function readFinding(scene: string): StoredFinding {
  const folder = dirname(scene);
  const report = textOf(join(folder, 'README.md'));
  const facts = report.split('\n## Source\n', 1)[0]?.match(/(?<=^- ).*/gm) ?? [];
  const [, , said] = /^## What happens\n\n(`{3,})\n(.*?)\n\1$/ms.exec(report) ?? [];
  const sources = shadersIn(folder);
  const sourceOf = (output: SourceEvidence): SourceEvidence | undefined =>
    sources.find(({ file }) => output.file.includes(file)) ??
    sources.find((source) => stagesIn(source).some((stage) => stagesIn(output).includes(stage))) ??
    sources[0];
  const outputs = shadersIn(join(folder, 'output'));
  return {
    account: [said, facts.join('\n')].filter(Boolean).join('\n\n'),
    listings: sources.map((source) => ({ ...source, outputs: outputs.filter((each) => sourceOf(each) === source) })),
  };
}
