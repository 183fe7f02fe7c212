// Cuts a patch into triangles. Its points lie where Vulkan's rules put them. Where those rules leave a choice, which is
// in the triangles between two rings and in the short segments of fractional spacing, a GPU may choose otherwise.
#pragma once
#include <array>

#include "pipeline.h"

struct TessellatedPatch {
  // A quad's third coordinate is 0.
  std::vector<std::array<float, 3>> points;
  std::vector<std::array<unsigned, 3>> triangles;
};

// `factors` are as in MTLTriangleTessellationFactorsHalf or MTLQuadTessellationFactorsHalf: the edges, then the inside.
TessellatedPatch tessellate(const Tessellation& state, PatchType type, const float* factors);
