#include "tessellator.h"

#include <bit>
#include <map>

namespace {

// Where a line from 0 to 1 is cut, with both ends.
using Cuts = std::vector<double>;

// Multiples of this are exact as floats, and so is one less any of them. Two patches then agree on their common edge.
constexpr double DOMAIN_STEP = 1.0 / (1 << 22);

double snapped(double coordinate) { return std::nearbyint(coordinate / DOMAIN_STEP) * DOMAIN_STEP; }

// `atLeast` is 1, or just over 1 for an inside factor that must leave room for an inner ring.
Cuts cutsOf(const Tessellation& state, double factor, double atLeast = 1) {
  const bool odd = state.partition == FractionalOdd, even = state.partition == FractionalEven;
  double level = clampTo(factor, even ? 2 : atLeast, state.maxFactor - odd);
  unsigned count = std::ceil(level);
  if (state.partition == Pow2) count = std::bit_ceil(count);
  if (!odd && !even) level = count;
  if ((odd || even) && count % 2 != odd) count++;
  // Fractional spacing shortens the two segments beside the middle. They grow from nothing as the factor does.
  const double whole = 1 / level, shortened = (1 - (count - 2.0) * whole) / 2;
  Cuts cuts(count + 1);
  for (unsigned index = 0; 2 * index <= count; index++) {
    cuts[index] = snapped(index > 0 && index == count / 2 ? (index - 1) * whole + shortened : index * whole);
    cuts[count - index] = 1 - cuts[index];
  }
  return cuts;
}

class Tessellator {
  // Points in order along one side of a ring.
  using Side = std::vector<unsigned>;

  const Tessellation& state;
  std::map<std::array<float, 3>, unsigned> known;

  unsigned point(double u, double v, double w = 0) {
    const auto [found, added] = known.try_emplace({float(u), float(v), float(w)}, patch.points.size());
    if (added) patch.points.push_back(found->first);
    return found->second;
  }

  // The corners come counter-clockwise, with u to the right and v up. That is how Metal sees the domain, since MoltenVK
  // must reverse the winding of Vulkan's, where v points down.
  void triangle(unsigned a, unsigned b, unsigned c) {
    patch.triangles.push_back({a, state.counterClockwise ? b : c, state.counterClockwise ? c : b});
  }

  // Fills the band between two sides that run the same way. `inner` lies to the left.
  void join(const Side& outer, const Side& inner) {
    const size_t outerSegments = outer.size() - 1, innerSegments = inner.size() - 1;
    for (size_t out = 0, in = 0; out < outerSegments || in < innerSegments;) {
      // Whichever next segment has its middle first. The inner side starts one segment further along.
      const bool outerFirst = (2 * out + 1) * (innerSegments + 2) <= (2 * in + 3) * outerSegments;
      if (in == innerSegments || (out < outerSegments && outerFirst))
        triangle(outer[out], outer[out + 1], inner[in]), out++;
      else
        triangle(outer[out], inner[in + 1], inner[in]), in++;
    }
  }

  // Side 0 runs from u = 1 to v = 1, and the others follow. A point of an inner ring lies square to its cut on the
  // edge.
  Side triangleSide(const Cuts& cuts, unsigned ring, unsigned side) {
    const double inset = snapped(2 * cuts[ring] / 3);
    const size_t last = cuts.size() - 1 - ring;
    Side points;
    for (size_t index = ring; index <= last; index++) {
      const double along = index == ring ? inset : index == last ? 1 - 2 * inset : cuts[index] - inset / 2;
      double at[3] = {1 - along - inset, along, inset};
      if (ring == last) std::fill_n(at, 3, 1 / 3.0);
      points.push_back(point(at[(3 - side) % 3], at[(4 - side) % 3], at[(5 - side) % 3]));
    }
    return points;
  }

  // Side 0 runs along v = 0 from the origin, and the others follow. `inset` is 0 for the patch's own edge.
  Side quadSide(const Cuts& along, double inset, unsigned ring, unsigned side) {
    Side points;
    for (size_t index = ring; index + ring < along.size(); index++) {
      const double t = along[index];
      const double at[4][2] = {{t, inset}, {1 - inset, t}, {1 - t, 1 - inset}, {inset, 1 - t}};
      points.push_back(point(at[side][0], at[side][1]));
    }
    return points;
  }

  bool isUncut(const float* factors, unsigned count) const {
    return std::all_of(factors, factors + count, [&](float factor) { return cutsOf(state, factor).size() == 2; });
  }

  Cuts insideCuts(float factor) const { return cutsOf(state, factor, 1 + 4 * DOMAIN_STEP); }

 public:
  TessellatedPatch patch;

  explicit Tessellator(const Tessellation& state) : state(state) {}

  // Edges 0, 1 and 2 are where u, v and w are 0.
  void cutTriangle(const float* factors) {
    if (isUncut(factors, 4)) {
      const unsigned corners[] = {point(1, 0, 0), point(0, 1, 0), point(0, 0, 1)};
      return triangle(corners[0], corners[1], corners[2]);
    }
    const Cuts inside = insideCuts(factors[3]);
    Side sides[3];
    for (unsigned side = 0; side < 3; side++) {
      sides[side] = triangleSide(cutsOf(state, factors[(side + 2) % 3]), 0, side);
      for (unsigned ring = 1; 2 * ring < inside.size(); ring++) {
        const Side inner = triangleSide(inside, ring, side);
        join(sides[side], inner);
        sides[side] = inner;
      }
    }
    if (sides[0].size() == 2) triangle(sides[0][0], sides[1][0], sides[2][0]);
  }

  // Edges 0 to 3 are where u is 0, v is 0, u is 1 and v is 1.
  void cutQuad(const float* factors) {
    const bool uncut = isUncut(factors, 6);
    const Cuts inside[] = {uncut ? Cuts{0, 1} : insideCuts(factors[4]), uncut ? Cuts{0, 1} : insideCuts(factors[5])};
    const size_t margin = uncut ? 0 : 1;
    for (unsigned side = 0; side < 4 && !uncut; side++) {
      join(quadSide(cutsOf(state, factors[(side + 1) % 4]), 0, 0, side),
           quadSide(inside[side % 2], inside[1 - side % 2][1], 1, side));
    }
    const auto& [us, vs] = inside;
    for (size_t row = margin; row + margin + 1 < vs.size(); row++) {
      for (size_t column = margin; column + margin + 1 < us.size(); column++) {
        const unsigned corners[] = {point(us[column], vs[row]), point(us[column + 1], vs[row]),
                                    point(us[column + 1], vs[row + 1]), point(us[column], vs[row + 1])};
        triangle(corners[0], corners[1], corners[2]);
        triangle(corners[0], corners[2], corners[3]);
      }
    }
  }
};

}  // namespace

TessellatedPatch tessellate(const Tessellation& state, PatchType type, const float* factors) {
  const bool isQuad = type == PatchType::quad;
  // An edge factor that is not positive, or is NaN, discards the patch.
  if (!std::all_of(factors, factors + (isQuad ? 4 : 3), [](float factor) { return factor > 0; })) return {};
  Tessellator tessellator(state);
  isQuad ? tessellator.cutQuad(factors) : tessellator.cutTriangle(factors);
  return std::move(tessellator.patch);
}
