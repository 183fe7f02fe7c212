// Binds a compiler's output as its source would be bound. The scene keeps the source's numbers, and each resource goes
// to wherever the compiler put it.
import { range } from '../../base/collections.js';
import { Rejected, required, Unsupported } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import { isSpirv, traitsOf } from '../../dialects/dialects.js';
import { rereadModule } from '../../dialects/read.js';
import type { BindingMoves, Code, ResourceVariable } from '../../interface/module.js';
import { isTessellationBuffer } from '../../interface/tessellation.js';
import type { Descriptor, Transfer } from '../../job/job.js';
import { bindingAt } from '../../translate/layout.js';
import { workgroupSizeOf } from '../../translate/specialize.js';
import { bindingsOf, pushConstantsOf } from '../bindings.js';
import { constantValues } from '../constants.js';
import type { LoadedStage } from '../load.js';
import type { ProgramContext } from '../program.js';
import type { Bind, Script, ScriptDispatch, ScriptDraw } from '../script.js';
import { lacksWorkgroupSize } from './load.js';
import { type Match, type Matches, matchResources } from './match.js';

type Command = ScriptDraw | ScriptDispatch;

/** A compiler's output beside what it was made from. */
interface Output {
  readonly stage: LoadedStage;
  readonly original: LoadedStage;
  readonly compiler: string;
  /** All that must be bound. */
  readonly variables: readonly ResourceVariable[];
  readonly matches: Matches;
}

/** To and from the longer buffers that stand in for the script's. */
interface Copies {
  readonly before: Transfer[];
  readonly after: Transfer[];
}

/** SPIRV-Cross's table of the bytes in each buffer, by index, for the lengths of runtime arrays. */
const BUFFER_SIZES = 'spvBufferSizeConstants';
/** The most that a compiler pads a block by. */
const BLOCK_ALIGNMENT = 16;

const isBuffer = ({ kind }: ResourceVariable): boolean => kind === 'uniform-buffer' || kind === 'storage-buffer';

/** `stray` is a variable that must be bound, and whose source is in doubt. */
function matchedOf(stage: LoadedStage): (Output & { stray?: ResourceVariable }) | undefined {
  const {
    original,
    entryPoint,
    shader: { origin },
  } = stage;
  if (!original || !origin) return undefined;
  const { compiler, translation } = origin;
  const variables = entryPoint.resourceVariables
    .flatMap((each) => each.argumentMembers ?? each)
    .filter(({ kind }) => kind !== 'push-constants' && kind !== 'threadgroup-memory')
    .filter(({ name }) => !isTessellationBuffer(name));
  const sources = original.entryPoint.resourceVariables;
  const own = variables.filter(({ name }) => name !== BUFFER_SIZES || sources.some((source) => source.name === name));
  const matches = matchResources(own, sources, {
    numbering: translation.numbering,
    hasSets: !traitsOf(entryPoint).bindsPerStage,
    namesRegisters: translation.from === 'hlsl' && !translation.numbersRanges && sources.every(({ set }) => !set),
  });
  const stray = own.find((variable) => !matches.has(variable) && !variable.conditional);
  return { stage, original, compiler, variables, matches, stray };
}

function outputOf(stage: LoadedStage): Output | undefined {
  const output = matchedOf(stage);
  if (!output?.stray) return output;
  const { stray, original, compiler } = output;
  const subject = `\`${stray.name || stray.kind}\` (${stray.set ? `set ${stray.set}, ` : ''}binding ${stray.binding})`;
  const source = `${original.module.file}:${original.entryPoint.name}`;
  if (stage.shader.origin?.translation.numbering === 'kept')
    throw new Rejected(`${compiler} wrote ${subject}, and ${source} has nothing of its kind there`);
  throw new Unsupported(`${compiler} wrote ${subject}, and it is not certain which resource of ${source} that is`);
}

class OutputBinder {
  constructor(
    private readonly output: Output,
    private readonly command: Command,
    private readonly context: ProgramContext,
    private readonly copies: Copies,
  ) {}

  /** By the variables of the output. Throws the scene's own mistakes in the source's terms. */
  bindAll(): Map<ResourceVariable, readonly Descriptor[]> {
    const { original, matches, variables } = this.output;
    const { script } = this.context;
    const bindings = bindingsOf([original], this.command, script);
    const bound = new Map<ResourceVariable, readonly Descriptor[]>();
    for (const [variable, match] of matches) {
      const { kind, set = 0, binding = -1 } = match.source;
      const sameKind = bindingAt(
        bindings.filter((each) => each.kind === kind),
        { set, binding },
      );
      const { descriptors } = sameKind ?? bindingAt(bindings, { set, binding }) ?? {};
      if (kind === 'push-constants') {
        bound.set(variable, [this.add('push constants', pushConstantsOf([original], this.command, script), variable)]);
      } else if (descriptors)
        bound.set(
          variable,
          descriptors
            .filter((_, at) => at === (match.element ?? at))
            .map((each) => this.converted(each, variable, match)),
        );
    }
    for (const table of variables.filter((each) => each.name === BUFFER_SIZES && !matches.has(each))) {
      bound.set(table, [this.add('buffer sizes', this.sizesOf(table, bound), table)]);
    }
    return bound;
  }

  private add(label: string, data: Uint8Array = new Uint8Array(), { minimumSize = 0 }: ResourceVariable): Descriptor {
    return {
      buffer: this.context.addBuffer({
        label,
        data,
        size: alignUp(Math.max(data.length, minimumSize), BLOCK_ALIGNMENT),
      }),
    };
  }

  private bytesIn({ buffer = -1, offset = 0, dynamicOffset = 0, size }: Descriptor): number {
    return size ?? (this.context.resources.buffers[buffer]?.size ?? 0) - offset - dynamicOffset;
  }

  /** An argument buffer has a table of its own. */
  private sizesOf(table: ResourceVariable, bound: ReadonlyMap<ResourceVariable, readonly Descriptor[]>): Uint8Array {
    const sizes: number[] = [];
    for (const [variable, descriptors] of bound) {
      if (!isBuffer(variable) || variable.inArgumentBuffer !== table.inArgumentBuffer || variable.set !== table.set)
        continue;
      for (const [element, each] of descriptors.entries())
        sizes[(variable.binding ?? 0) + element] = this.bytesIn(each);
    }
    return new Uint8Array(Uint32Array.from(sizes, (size) => size ?? 0).buffer);
  }

  private converted(descriptor: Descriptor, variable: ResourceVariable, { source, part }: Match): Descriptor {
    const { image, baseMipLevel, sampler } = descriptor;
    if (part !== 'whole') return part === 'image' ? { image, baseMipLevel } : { sampler };
    if (variable.kind.endsWith('texel-buffer') && isBuffer(source))
      return { ...descriptor, format: variable.format ?? `r32${variable.sampleType}` };
    const isShort =
      isBuffer(variable) && !this.context.script.lenient && this.bytesIn(descriptor) < (variable.minimumSize ?? 0);
    return isShort ? this.padded(descriptor, variable, source) : descriptor;
  }

  /** A block may be longer than its buffer, by a compiler's rounding or by its fault. Only the values tell which. */
  private padded(descriptor: Descriptor, variable: ResourceVariable, source: ResourceVariable): Descriptor {
    const { buffer: from = -1, offset = 0, dynamicOffset = 0 } = descriptor;
    const { label } = required(this.context.resources.buffers[from], 'a bound buffer');
    const [start, bytes, size = 0] = [offset + dynamicOffset, this.bytesIn(descriptor), variable.minimumSize];
    const uses = this.command.bind.flatMap(({ descriptors }) => descriptors).filter(({ buffer }) => buffer === from);
    const isWritten = source.access !== 'read';
    // Another binding or another stage would not see what is written to the copy.
    if (isWritten && (uses.length > 1 || this.command.kind === 'draw')) {
      throw new Unsupported(
        `${this.output.compiler} makes \`${source.name}\` ${size} bytes long, and ${label} gives it ${bytes}`,
      );
    }
    const to = this.context.addBuffer({ label, size: start + size });
    this.copies.before.push({ kind: 'copy-buffer', from, to, size: start + bytes });
    if (isWritten) this.copies.after.push({ kind: 'copy-buffer', from: to, to: from, size: start + bytes });
    return { ...descriptor, buffer: to, size };
  }
}

/**
 * A compiler that sees one stage at a time may give one binding to different things in two stages, and one that reads
 * HLSL may give it to registers of two classes. An application would tell it other numbers; we move the later one.
 */
function movesOf(
  { stage, original, compiler, variables, matches }: Output,
  holders: Map<string, string>,
): BindingMoves {
  const { bindsPerStage } = traitsOf(stage.entryPoint);
  const keyOf = (variable: ResourceVariable, binding: number): string => {
    const table = isBuffer(variable) ? 'buffer' : variable.kind === 'sampler' ? 'sampler' : 'texture';
    if (variable.inArgumentBuffer) return `${stage.entryPoint.stage} ${variable.set} ${binding}`;
    return bindsPerStage ? `${stage.entryPoint.stage} ${table} ${binding}` : `${variable.set} ${binding}`;
  };
  const written = new Set(variables.map((variable) => keyOf(variable, variable.binding ?? 0)));
  const own = new Map<string, ResourceVariable>();
  const moves = new Map<ResourceVariable, number>();
  for (const [variable, { source, part }] of matches) {
    const holder = `${source.set} ${source.binding} ${variable.kind} ${part}`;
    let { binding = 0 } = variable;
    const rival = own.get(keyOf(variable, binding));
    const beside = rival && matches.get(rival)?.source;
    // Vulkan lets an image and a sampler share a binding, so a compiler may leave them so.
    const sharesRightly =
      isSpirv(stage.module) && beside !== source && beside?.set === source.set && beside?.binding === source.binding;
    if (!sharesRightly && (holders.get(keyOf(variable, binding)) ?? holder) !== holder) {
      if (rival && original.language !== 'hlsl' && original.language !== 'slang') {
        throw new Rejected(
          `${compiler} gives \`${rival.name}\` and \`${variable.name}\` of ${original.module.file} one binding, ${binding}`,
        );
      }
      const isFree = (first: number): boolean =>
        range(bindsPerStage ? (variable.count ?? 1) : 1).every(
          (each) => !holders.has(keyOf(variable, first + each)) && !written.has(keyOf(variable, first + each)),
        );
      for (binding = 0; !isFree(binding); ) binding++;
      moves.set(variable, binding);
    }
    holders.set(keyOf(variable, binding), holder);
    own.set(keyOf(variable, binding), variable);
  }
  return moves;
}

async function moved(stage: LoadedStage, moves: BindingMoves): Promise<LoadedStage> {
  if (moves.size === 0) return stage;
  const module = await rereadModule(stage.module, await traitsOf(stage.module).rebind(stage.module, moves));
  const entryPoint = module.entryPoints.find(({ name }) => name === stage.entryPoint.name);
  return { ...stage, module, entryPoint: required(entryPoint, 'the renumbered entry point') };
}

/** An output's code with the bindings of its source, to be run where the source is not. Sets stay as they are. */
export async function withSourceBindings(stage: LoadedStage): Promise<Code> {
  const moves = [...(matchedOf(stage)?.matches ?? [])].flatMap(
    ([
      variable,
      {
        source: { binding },
      },
    ]) => (binding === undefined || binding === variable.binding ? [] : [[variable, binding] as const]),
  );
  return (await moved(stage, new Map(moves))).module.code;
}

function pushedScalars({ entryPoint }: LoadedStage): number {
  return entryPoint.resourceVariables
    .flatMap((each) => (each.kind === 'push-constants' && each.members?.()) || [])
    .reduce((sum, { type }) => sum + (type.kind === 'vector' ? type.width : type.columns * type.rows), 0);
}

function pushConstantsFor(
  { stage, original, compiler }: Output,
  command: Command,
  script: Script,
): Uint8Array | undefined {
  const [before = 0, after = 0] = [original, stage].map(({ entryPoint }) => entryPoint.pushConstantSize);
  // A longer block with no more in it has been laid out anew, and running it shows whether rightly.
  if (after > alignUp(before, BLOCK_ALIGNMENT) && (before === 0 || pushedScalars(stage) > pushedScalars(original))) {
    throw new Unsupported(`${compiler} adds push constants of its own to ${original.module.file}`);
  }
  const given = pushConstantsOf([original], command, script);
  return given && given.length < after ? Buffer.concat([given], after) : command.pushConstants;
}

/** The command and its stages, restated in the numbers and constants of any compiler's output among them. */
export async function bindOutputs<C extends Command>(
  given: C,
  loaded: readonly LoadedStage[],
  context: ProgramContext,
): Promise<{ command: C; stages: LoadedStage[]; copies: Copies }> {
  const outputs = loaded.map(outputOf);
  const holders = new Map(
    loaded
      .flatMap(({ entryPoint }, index) => (outputs[index] ? [] : entryPoint.resources))
      .map(({ set, binding, kind }) => [`${set} ${binding}`, `${set} ${binding} ${kind} whole`]),
  );
  const copies: Copies = { before: [], after: [] };
  // An output has its constants already, under its own ids, so the source's names must not reach it.
  let command: C = { ...given, constants: undefined };
  const stages: LoadedStage[] = [];
  for (const [index, stage] of loaded.entries()) {
    const output = outputs[index];
    if (!output) {
      const constants = { ...given.constants, ...stage.shader.constants };
      stages.push({ ...stage, shader: { ...stage.shader, constants } });
      continue;
    }
    const moves = movesOf(output, holders);
    stages.push(await moved(stage, moves));
    const binds = [...new OutputBinder(output, given, context, copies).bindAll()].map(
      ([variable, descriptors]): Bind => {
        const { set = 0, binding = 0, inArgumentBuffer = false } = variable;
        return {
          set,
          inArgumentBuffer,
          binding: moves.get(variable) ?? binding,
          stage: stage.shader.stage,
          descriptors,
        };
      },
    );
    // The first bind for a stage is the one that counts.
    command = {
      ...command,
      bind: [...binds, ...command.bind],
      pushConstants: pushConstantsFor(output, command, context.script),
    };
    const { original } = output;
    const key = stage.entryPoint.stage === 'task' ? 'taskWorkgroupSize' : 'workgroupSize';
    if (lacksWorkgroupSize(stage) && !(key in given && given[key as keyof C])) {
      const constants = constantValues(original.module, { ...given.constants, ...original.shader.constants });
      command = { ...command, [key]: await workgroupSizeOf({ ...original, constants }, context.compilers) };
    }
  }
  return { command, stages, copies };
}
