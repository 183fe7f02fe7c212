// `drawPatches`: the tessellator, and then the post-tessellation vertex function.
#include "raster.h"
#include "tessellator.h"
#include "vertices.h"

namespace {

TessellatedPatch tessellatePatch(const Draw& draw, NSUInteger patch) {
  constexpr NSUInteger R16_FLOAT = 25, HALF_BYTES = 2;
  const PatchType type = draw.pipeline->vertex->entry->patch.type;
  const NSUInteger count = type == PatchType::quad ? 6 : 4;
  const auto& [buffer, offset] = draw.factors;
  const NSUInteger start = offset + (draw.pipeline->factorsPerPatch ? patch : 0) * count * HALF_BYTES;
  REQUIRE(start + count * HALF_BYTES <= buffer->length, "the factors of patch %lu lie past the end of their buffer",
          patch);
  float factors[6];
  for (NSUInteger index = 0; index < count; index++)
    factors[index] = pixelFormat(R16_FLOAT).decode(buffer->bytes + start + index * HALF_BYTES).words[0].f;
  return tessellate(*draw.pipeline, type, factors);
}

void drawPatch(const Draw& draw, const PatchCall& call, Shading& shading, NSUInteger patch, NSUInteger instance) {
  const auto [points, triangles] = tessellatePatch(draw, patch);
  std::vector<Outputs> vertices;
  for (const auto& point : points) {
    vertices.push_back(shadeVertex(draw, [&](const Port& port) {
      switch (port.role) {
        case Role::position_in_patch: return floats(point[0], point[1], point[2]);
        case Role::patch_id: return uints(patch);
        case Role::instance_id: return uints(call.baseInstance + instance);
        case Role::base_instance: return uints(call.baseInstance);
        default: fail("%s is no input of a post-tessellation vertex function", port.name);
      }
    }));
  }
  for (const auto& [a, b, c] : triangles) {
    Primitive primitive{3, unsigned(patch), {&vertices[a], &vertices[b], &vertices[c]}};
    rasterize(draw, shading, primitive);
  }
}

}  // namespace

void runDraw(const Draw& draw, const PatchCall& call) {
  Shading shading(draw);
  for (NSUInteger instance = 0; instance < call.instances; instance++)
    for (NSUInteger patch = call.first; patch < call.first + call.count; patch++)
      drawPatch(draw, call, shading, patch, instance);
}
