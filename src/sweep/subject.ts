// What is under test on one backend: which languages it is given, and in which ways each shape is tried.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { UserError } from '../base/errors.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import { type CompilerUnderTest, canRead, DEFAULT_COMPILER, takes } from '../compilers/under-test.js';
import { type DialectTraits, traitsOf } from '../dialects/dialects.js';
import type { Stage } from '../interface/module.js';
import type { Backend } from '../job/runner.js';
import type { Target } from '../targets/target.js';
import { HOMES, TARGETS } from '../targets/targets.js';
import type { Attempt, FailedAttempt } from './family.js';
import { featuresOf } from './features.js';
import { type Profile, VULKAN_ATTRIBUTES } from './rules.js';
import { allFields, coreOf, type Port, SHAPE_LANGUAGES, type Shape, type ShapeLanguage } from './shape.js';

const dialectOf = (language: Language): DialectTraits => traitsOf(LANGUAGE_TRAITS[language]);

/** One for each language. Throws where the compiler, the backend and the languages do not go together. */
export function profilesOf(
  compiler: CompilerUnderTest | undefined,
  backend: Backend,
  asked: readonly ShapeLanguage[] = [],
  excluded: readonly string[] = [],
): Profile[] {
  const translation = compiler?.translationFor(backend);
  const runsHere = (language: Language): boolean =>
    dialectOf(language).portable || dialectOf(language).home === backend;
  if (translation && !runsHere(translation.to)) {
    const { to } = translation;
    throw new UserError(
      `${compiler?.name} writes ${to.toUpperCase()}, which runs only with --backend ${dialectOf(to).home}`,
    );
  }
  const possible = SHAPE_LANGUAGES.filter((language) =>
    translation ? canRead(translation.from, language) : runsHere(language),
  );
  const stray = asked.find((language) => !possible.includes(language));
  if (stray) {
    throw new UserError(
      `on ${backend}, ${compiler?.name ?? DEFAULT_COMPILER} takes ${possible.join(', ')}, and not ${stray}`,
    );
  }
  // interstage's own translation starts from what glslang or Slang makes of HLSL, and would be blamed for their faults.
  const usual = translation
    ? [possible.find((language) => language === translation.from) ?? 'glsl']
    : possible.filter((language) => language !== 'slang' && language !== 'hlsl');
  const exclude = compiler?.vulkanAttributes === false ? [...excluded, VULKAN_ATTRIBUTES] : excluded;
  return (asked.length > 0 ? possible.filter((language) => asked.includes(language)) : usual).map((language) => {
    const homeOf = (each: Language): Target => HOMES[LANGUAGE_TRAITS[each].dialect];
    const [from, to] = [homeOf(language), homeOf(translation?.to ?? language)];
    // With no locations, a compiler may pack each side of an HLSL signature by its own widths, as Direct3D does.
    const mayPack = ['hlsl', 'slang'].includes(language) && exclude.includes(VULKAN_ATTRIBUTES);
    const uneven = !compiler || (from.allowsNarrowerInput && to.allowsNarrowerInput && !mayPack);
    return {
      language,
      backend,
      repaired: !compiler,
      uneven,
      exclude,
      stages: to.stages.filter((stage) => takes(compiler, stage)),
    };
  });
}

/** Whether the source alone says how the compiler's side of this port meets ours. */
function isMixable({ fields, implicit }: Port, { backend, language }: Profile): boolean {
  const all = allFields(fields);
  if (implicit) return false;
  // Off Vulkan there is no one way to pass packed components: we merge them, and SPIRV-Cross names each.
  if (!TARGETS[BACKEND_TRAITS[backend].target].keepsComposites)
    return !all.some(({ packed, component }) => packed || component !== undefined);
  // Vulkan does not match a matrix with its columns, and a flat partner has only those.
  return language === 'glsl' || !all.some(({ type }) => coreOf(type).kind === 'matrix');
}

export function canMix({ shape: { stages, ports }, profile }: Attempt<Shape>, only: Stage): boolean {
  // HLSL sets the tessellator's spacing in the control stage and GLSL in this one, so such a pair would set none.
  if (only === 'tessellation-evaluation' && profile.language !== 'glsl') return false;
  const index = stages.indexOf(only);
  const shared = ports.filter((_, at) => (at === index || at === index + 1) && at > 0 && at < stages.length);
  return index >= 0 && shared.every((port) => isMixable(port, profile));
}

/** The same shape with each stage alone going through the compiler. */
export function soloAttempts(attempt: Attempt<Shape>): Attempt<Shape>[] {
  if (!attempt.compiler) return [];
  return attempt.shape.stages
    .filter((only) => takes(attempt.compiler, only) && canMix(attempt, only))
    .map((only) => ({ ...attempt, only }));
}

/** Every way of trying a shape, the whole pipeline first. A compiler that takes only some stages has those alone. */
export function attemptsAt(attempt: Attempt<Shape>): Attempt<Shape>[] {
  const solos = soloAttempts(attempt);
  const whole = solos.length === 0 || attempt.shape.stages.every((stage) => takes(attempt.compiler, stage));
  return whole ? [attempt, ...solos] : solos;
}

/** Whether flat GLSL can say the same: it has no kernel, no half, and no locations but the true ones. */
export function hasControl(shape: Shape): boolean {
  const features = featuresOf(shape);
  return !['buffer-records', 'f16', 'stale-attributes', 'composite-under-one-location'].some((each) =>
    features.has(each),
  );
}

/** Metal links stages by name, so two compilers' stages link only if both name their varyings `user(locnN)`. */
export function isNamedApart({
  kind,
  attempt: { only, compiler, profile },
  stageOutputs,
}: FailedAttempt<Shape>): boolean {
  const to = compiler?.translationFor(profile.backend).to;
  if (!only || kind !== 'invalid-output' || !to || dialectOf(to).linksBy !== 'name') return false;
  return stageOutputs.some(({ code }) => {
    const names = (typeof code === 'string' && code.match(/(?<=\buser\s*\(\s*)\w+/g)) || [];
    // With no user names, it links by the names of its members.
    return names.length === 0 || names.some((name) => !/^locn\d/.test(name));
  });
}
