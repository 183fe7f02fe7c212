// The names that a resource or a constant may have had before a compiler added its own prefixes and suffixes.

/** Each is tried on what the earlier ones leave. */
const AFFIXES: readonly RegExp[] = [
  // The number that makes a name unique, in Slang, Tint and naga; the underscore that escapes a keyword.
  /(_\d+|_)$/,
  // A copy of a type with an explicit layout, in Slang and Tint.
  /_(std140|std430|natural|default|tint_explicit_layout)$/,
  // The block round a variable that is not a struct, in Tint and Slang; DXC's name for a buffer's type.
  /_block$|^SLANG_ParameterGroup_|^type\./,
  // The two halves of a combined image sampler, in Tint, Slang and SPIRV-Cross.
  /(_image|_texture|_sampler|Smplr)$/,
  // SPIRV-Cross's name for a function constant that has a default.
  /_tmp$/,
  // SPIRV-Cross's escape for a name that looks like one of its own, such as `_35`.
  /^_RESERVED_IDENTIFIER_FIXUP(_(?!\d|m\d))?/,
];

/** The block that holds uniforms which were declared outside any: in glslang, DXC and Slang. */
const LOOSE_UNIFORMS = /^([$_]?globals?|globalParams|gl_DefaultUniformBlock)$/i;

export function sourceName(name: string): string {
  return LOOSE_UNIFORMS.test(name) && name !== name.toLowerCase() ? '$Globals' : name;
}

/** To be compared with `sourceName`s. */
export function formerNames(name = ''): string[] {
  const names = [name];
  for (const affix of AFFIXES) names.push(...names.map((each) => each.replace(affix, '')));
  return [...new Set(names.filter(Boolean).map(sourceName))];
}
