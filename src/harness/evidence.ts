// What a report shows of the shaders of a scene that did not pass.
import { messageOf } from '../base/errors.js';
import { decodeText, displayPath, readBytes } from '../base/files.js';
import { languageOf } from '../compilers/language.js';
import { wordsOf } from '../compilers/words.js';
import { type Diagnostic, summarize } from '../interface/diagnostic.js';
import { isUnused, type Leaf, leavesOf } from '../interface/leaves.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Code, Direction, EntryPoint, Stage } from '../interface/module.js';
import { positionOf } from '../interface/source.js';
import { typeName } from '../interface/types.js';
import type { LoadedStage } from '../prepare/load.js';
import type { Prepared, ProgramTrace } from '../prepare/prepared.js';
import type { ScriptShader } from '../prepare/script.js';
import type { TestCase } from '../scene/scene.js';
import { diagnosticsOf } from './diagnostics.js';
import type { Harness } from './harness.js';
import type { Judgement } from './judge.js';
import type { Evidence, InterfaceRow, ShaderEvidence, SourceEvidence, Verdict } from './result.js';

const MOST_SHADERS = 16;
const MOST_CHECKED = 64;
const MOST_DIAGNOSTICS = 32;
const LONGEST_TEXT = 65_536;

/** By the place of its declaration, or where the module has no lines, by its name. */
function involves({ excerpts, ...diagnostic }: Diagnostic, stage: Stage, { path, span }: Leaf): boolean {
  const starts = (whole: string): boolean => ['.', '['].some((next) => `${path}.`.startsWith(whole + next));
  const isNamed = diagnostic.stage === stage && diagnostic.path !== null && starts(diagnostic.path);
  const { line, column } = span ? positionOf(span) : { line: 0, column: 0 };
  return isNamed || excerpts.some((each) => each.stage === stage && each.line === line && each.column === column);
}

function rowsOf(entryPoint: EntryPoint, direction: Direction, diagnostics: readonly Diagnostic[]): InterfaceRow[] {
  // glslang declares all of gl_PerVertex, whatever the shader writes.
  const leaves = leavesOf(entryPoint, direction).filter((leaf) => !(leaf.attributes.builtIn && isUnused(leaf)));
  return leaves.map((leaf) => {
    const { builtIn, location, component, user, interpolation, sampling, rate } = leaf.attributes;
    const located = location === undefined ? undefined : `location ${location}${component ? `.${component}` : ''}`;
    const codes = new Set(diagnostics.filter((each) => involves(each, entryPoint.stage, leaf)).map(({ code }) => code));
    return {
      path: leaf.path,
      type: typeName(leaf.type),
      place: builtIn ?? located ?? (user === undefined ? '' : `user(${user})`),
      interpolation: [interpolation, sampling, rate && `per ${rate}`].filter(Boolean).join(', '),
      ...(codes.size > 0 && { codes: [...codes] }),
    };
  });
}

/** A step that is drawn again with the same shaders has nothing more to show. */
function distinct(programs: readonly ProgramTrace[]): ProgramTrace[] {
  const numbers = new Map<unknown, number>();
  const numberOf = (part: unknown): number => numbers.get(part) ?? numbers.set(part, numbers.size).size - 1;
  const seen = new Set<string>();
  return programs.filter(({ stages, unread, recordLinks }) => {
    const parts = [...stages, ...recordLinks.map(({ writer }) => writer)].map(({ entryPoint }) => entryPoint);
    const key = [...parts, ...unread].map(numberOf).join();
    return !seen.has(key) && seen.add(key);
  });
}

class ShaderReader {
  constructor(
    private readonly prepared: Prepared,
    private readonly judgement: Judgement,
    private readonly harness: Pick<Harness, 'compilers'>,
  ) {}

  async #textOf(code: Code): Promise<string> {
    const text = typeof code === 'string' ? code : await this.harness.compilers.disassemble(code).catch(messageOf);
    // A slice would keep the whole text alive.
    return text.length > LONGEST_TEXT ? `${Buffer.from(text).toString('utf8', 0, LONGEST_TEXT)}\n(cut short)` : text;
  }

  /** With no include pasted in, so that its lines are those that diagnostics name. */
  async #sourceOf({ file, content, language, firstLine }: ScriptShader): Promise<SourceEvidence> {
    let code: Code;
    try {
      const bytes = Buffer.from(content ?? readBytes(file, MAX_SHADER_BYTES));
      code = (language ?? languageOf(file)) === 'spirv' ? wordsOf(bytes) : decodeText(bytes);
    } catch (error) {
      code = messageOf(error);
    }
    return { file: displayPath(file), source: await this.#textOf(code), firstLine };
  }

  #outcomeOf({ command }: ProgramTrace): ShaderEvidence['outcome'] {
    const { failures, ran } = this.judgement;
    const own = failures.filter((failure) => failure.command === command);
    if (own.some(({ kind }) => kind === 'rejected' || kind === 'refused')) return 'refused';
    return ran && own.length === 0 ? 'ran' : 'not-run';
  }

  async shaderOf(
    program: ProgramTrace,
    stage: LoadedStage,
    diagnostics: readonly Diagnostic[],
  ): Promise<ShaderEvidence> {
    const { command, given } = program;
    const { entryPoint, shader } = stage;
    const trace = this.prepared.traces.find((each) => each.command === command && each.entryPoint === entryPoint);
    const origin = given.shaders.find(({ file }) => file === shader.origin?.file);
    return {
      command,
      stage: entryPoint.stage,
      entryPoint: entryPoint.name,
      ...(await this.#sourceOf(shader)),
      ran: trace ? await this.#textOf(trace.ran) : '',
      outcome: this.#outcomeOf(program),
      origin: origin && (await this.#sourceOf(origin)),
      inputs: rowsOf(entryPoint, 'inputs', diagnostics),
      outputs: rowsOf(entryPoint, 'outputs', diagnostics),
    };
  }

  /** Each, and whatever a compiler under test made of it. */
  unreadOf({ unread }: ProgramTrace): Promise<SourceEvidence>[] {
    const outputsOf = ({ file }: ScriptShader): ScriptShader[] =>
      this.prepared.compilerOutputs.filter(({ origin }) => origin?.file === file);
    return unread.flatMap((shader) => [shader, ...outputsOf(shader)]).map((shader) => this.#sourceOf(shader));
  }
}

/** Wrong values that come with crossed names are most likely their doing. */
function noteOnNames({ verdict }: Judgement, diagnostics: readonly Diagnostic[]): string[] {
  const crossed = diagnostics.find(({ code }) => code === 'crossed-names');
  return crossed && verdict.mismatches
    ? [`the names of inputs are crossed, which may be the cause: ${summarize(crossed)}`]
    : [];
}

export async function explain(
  { script, lines }: TestCase,
  prepared: Prepared,
  judgement: Judgement,
  harness: Pick<Harness, 'backend' | 'compilers'>,
): Promise<Evidence & Pick<Verdict, 'message'>> {
  const { failures, blamed } = judgement;
  const failuresOf = ({ command }: ProgramTrace): typeof failures =>
    failures.filter((each) => each.command === command);
  // Where no step is blamed, any that ran may be the cause. One that was refused as the scene asked is not.
  const failed = new Set(failures.map(({ command }) => command));
  const isSuspect = ({ command }: ProgramTrace): boolean =>
    blamed.size > 0 ? blamed.has(command) : !failed.has(command);
  const suspects = distinct(prepared.programs.filter(isSuspect)).slice(0, MOST_CHECKED);
  const found = new Map<ProgramTrace, Diagnostic[]>();
  for (const each of suspects) found.set(each, await diagnosticsOf(each, failuresOf(each), script, harness));
  const explained = suspects.filter((program) => found.get(program)?.length);

  const reader = new ShaderReader(prepared, judgement, harness);
  const [shaders, unread]: [ShaderEvidence[], SourceEvidence[]] = [[], []];
  for (const program of distinct([...explained, ...suspects, ...prepared.programs])) {
    if (shaders.length + unread.length + program.stages.length > MOST_SHADERS) break;
    for (const stage of program.stages) {
      const shader = await reader.shaderOf(program, stage, found.get(program) ?? []);
      shaders.push({ ...shader, line: lines?.[program.command] });
    }
    unread.push(...(await Promise.all(reader.unreadOf(program))));
  }
  const diagnostics = [...new Map([...found.values()].flat().map((each) => [summarize(each), each])).values()];
  return {
    message: [judgement.verdict.message, ...noteOnNames(judgement, diagnostics)].join('\n'),
    diagnostics: diagnostics.slice(0, MOST_DIAGNOSTICS),
    shaders,
    unread: unread.length > 0 ? unread : undefined,
  };
}
