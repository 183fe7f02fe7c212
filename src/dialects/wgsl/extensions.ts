// The extensions and language features that a module names, and those of them that we cannot read.
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText, Span } from '../../interface/source.js';

/** What Dawn offers with no flag. */
const KNOWN: ReadonlySet<string> = new Set(
  `f16 clip_distances dual_source_blending subgroups subgroup_size_control primitive_index atomic_vec2u_min_max
  packed_4x8_integer_dot_product pointer_composite_access readonly_and_readwrite_storage_textures buffer_view
  unrestricted_pointer_parameters uniform_buffer_standard_layout subgroup_id subgroup_uniformity fragment_depth
  immediate_address_space texture_and_sampler_let swizzle_assignment linear_indexing texture_formats_tier1`.split(
    /\s+/,
  ),
);

/** An extension that switches another on. */
export const IMPLIED_EXTENSIONS: ReadonlyMap<string, string> = new Map([['subgroup_size_control', 'subgroups']]);

/** It passes over comments, so that the text need not parse. A `texel_buffer` needs no directive. */
const DIRECTIVE = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\b(?:enable|requires)\s([\w\s,]{1,1000});|\b(texel_buffer)\s*</g;

function unknownExtension(source: SourceText): [name: string, place: Span] | undefined {
  for (const { 0: text, 1: list = '', 2: type, index: start } of source.text.matchAll(DIRECTIVE)) {
    const name = type ? 'texel_buffers' : list.match(/\w+/g)?.find((each) => !KNOWN.has(each));
    if (name) return [name, { source, start, end: start + text.length }];
  }
  return undefined;
}

/** In a module with an extension that we do not know, what cannot be read may well be right. */
export function blameExtension(source: SourceText, error: unknown): unknown {
  const found = error instanceof ShaderError && error.code === 'syntax' && unknownExtension(source);
  if (!found) return error;
  const [name, place] = found;
  const reason = `the extension \`${name}\` is experimental or unknown, and the shader cannot be read without it: ${error.reason}`;
  return new ShaderError('unsupported-extension', reason, error.span ?? place);
}
