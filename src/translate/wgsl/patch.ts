// Puts into naga's text what it cannot be made to write. naga reserves WGSL's own names and writes no comments, so
// nothing of the user's can match these patterns.
import { required } from '../../base/errors.js';
import { retryExchanges } from './atomics.js';
import type { Located } from './stage.js';

function attributesOf({ attributes, varying }: Located, dualSource: boolean): string {
  const { location, interpolation = 'perspective', sampling, index = 0 } = attributes;
  const written = `@location(${location})`;
  if (!varying) return dualSource ? `${written} @blend_src(${index})` : written;
  if (interpolation === 'flat' || !sampling) return `${written} @interpolate(${interpolation})`;
  return `${written} @interpolate(${interpolation}, ${sampling})`;
}

/** `formats` are those of the storage images, by `group binding`. */
export function patchWgsl(wgsl: string, located: readonly Located[], formats: ReadonlyMap<string, string>): string {
  const dualSource = located.some(({ attributes }) => attributes.index === 1);
  const text = retryExchanges(wgsl)
    .replace(/@location\((\d+)\)( @interpolate\([^)]*\))?/g, (_, index: string) =>
      attributesOf(required(located[Number(index)], 'a placeholder location'), dualSource),
    )
    .replace(
      /(@group\((\d+)\) @binding\((\d+)\)\s+var \S+: texture_storage_\w+<)\w+/g,
      (_, head: string, group: string, binding: string) =>
        head + required(formats.get(`${group} ${binding}`), 'a storage format'),
    );
  // Vulkan leaves derivatives undefined only where control flow really diverges, which WGSL's analysis cannot tell.
  return `${dualSource ? 'enable dual_source_blending;\n' : ''}diagnostic(off, derivative_uniformity);\n${text}`;
}
