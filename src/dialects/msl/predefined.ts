// The macros that Apple's compiler and headers define, as for Metal 3.1 on a Mac with Apple silicon.
import { type Token, tokenize } from './tokens.js';

const valued = (value: number, names: string): string[] => names.split(/\s+/).map((name) => `${name} ${value}`);

const definitionOf = (text: string): Token[] => tokenize({ file: '<predefined>', text });

const COMPILER = [
  ...valued(1, '__METAL__ __METAL_MACOS__ __APPLE__ __AIR64__'),
  '__METAL_VERSION__ 310',
  '__cplusplus 201402L',
  'METAL_FUNC inline',
  'METAL_CONST_ARG(name)',
  '_Pragma(text)',
].map(definitionOf);

/** What `<TargetConditionals.h>` defines. */
export const TARGET_CONDITIONALS: readonly Token[][] = [
  ...valued(1, 'TARGET_OS_MAC TARGET_OS_OSX TARGET_CPU_ARM64 TARGET_RT_64_BIT TARGET_RT_LITTLE_ENDIAN'),
  ...valued(
    0,
    `TARGET_OS_IPHONE TARGET_OS_IOS TARGET_OS_TV TARGET_OS_WATCH TARGET_OS_VISION TARGET_OS_MACCATALYST
     TARGET_OS_UIKITFORMAC TARGET_OS_SIMULATOR TARGET_IPHONE_SIMULATOR TARGET_OS_EMBEDDED TARGET_OS_DRIVERKIT
     TARGET_OS_UNIX TARGET_OS_LINUX TARGET_OS_WIN32 TARGET_OS_WINDOWS TARGET_CPU_ARM TARGET_CPU_X86 TARGET_CPU_X86_64
     TARGET_RT_BIG_ENDIAN`,
  ),
].map(definitionOf);

/** `<metal_stdlib>` has a macro for each feature, and lists them nowhere. Those of Metal 4's tensors are left out. */
const FEATURE = /^__HAVE_(?!\w*TENSOR)\w+__$/;

/** Each as the rest of a `#define`. `tokens` are the source's own. */
export function predefinedFor(tokens: readonly Token[]): Token[][] {
  const features = new Set(tokens.filter(({ text }) => text[0] === '_' && FEATURE.test(text)).map(({ text }) => text));
  return [...COMPILER, ...Array.from(features, (name) => definitionOf(`${name} 1`))];
}
