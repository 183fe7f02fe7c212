#include "raster.h"

namespace {

struct ClipVertex {
  double position[4], shares[3];
};

using Polygon = std::vector<ClipVertex>;

// Inside is where `plane . (x, y, z, w, 1)` is not negative. An open polygon is a line.
Polygon clipTo(const Polygon& polygon, const double (&plane)[5], bool open) {
  const auto distance = [&](const ClipVertex& vertex) {
    double sum = plane[4];
    for (int axis = 0; axis < 4; axis++) sum += plane[axis] * vertex.position[axis];
    return sum;
  };
  Polygon kept;
  for (size_t index = 0; index < polygon.size(); index++) {
    const ClipVertex &here = polygon[index], &next = polygon[(index + 1) % polygon.size()];
    const bool inside = distance(here) >= 0;
    if (inside) kept.push_back(here);
    if (inside == (distance(next) >= 0) || (open && index > 0)) continue;
    // Always from the inside out, so that two triangles cut their common edge at one place.
    const ClipVertex &in = inside ? here : next, &out = inside ? next : here;
    const double t = distance(in) / (distance(in) - distance(out));
    ClipVertex cut;
    for (int axis = 0; axis < 4; axis++) cut.position[axis] = std::lerp(in.position[axis], out.position[axis], t);
    for (int vertex = 0; vertex < 3; vertex++) cut.shares[vertex] = std::lerp(in.shares[vertex], out.shares[vertex], t);
    kept.push_back(cut);
  }
  return kept;
}

// A triangle is cut at x and y only far outside the viewport, where its edge functions would overflow.
Polygon clipToView(Polygon polygon, const Draw& draw) {
  constexpr double GUARD_PIXELS = 1 << 20;
  const bool open = polygon.size() < 3;
  const double largest = std::max({std::fabs(draw.viewport.width), std::fabs(draw.viewport.height), 1.0});
  const double reach = polygon.size() == 1 ? 1 : GUARD_PIXELS / largest;
  const double planes[7][5] = {
      {0, 0, 0, 1, -1e-30}, {1, 0, 0, reach}, {-1, 0, 0, reach}, {0, 1, 0, reach},
      {0, -1, 0, reach},    {0, 0, 1, 0},     {0, 0, -1, 1},
  };
  for (int index = 0; index < (draw.clampsDepth ? 5 : 7); index++) polygon = clipTo(polygon, planes[index], open);
  return polygon;
}

WindowVertex toWindow(const ClipVertex& vertex, const Viewport& viewport) {
  const auto [x, y, z, w] = vertex.position;
  return {viewport.x + (x / w + 1) / 2 * viewport.width,
          viewport.y + (1 - y / w) / 2 * viewport.height,
          viewport.near + z / w * (viewport.far - viewport.near),
          1 / w,
          {vertex.shares[0], vertex.shares[1], vertex.shares[2]}};
}

double biasOf(const Draw& draw, const Triangle& triangle, double deepest) {
  if (!draw.pass.depth.texture || triangle.primitive.corners < 3) return 0;
  const bool fixed = draw.pass.depth.texture->format->encoding == Encoding::Unorm;
  const double step = fixed ? 1 / 65535.0 : std::ldexp(1, std::max(std::ilogb(deepest), -126) - 23);
  const double bias = draw.depthBias * step + draw.slopeScale * triangle.depthSlope();
  return draw.biasClamp > 0   ? std::min<double>(bias, draw.biasClamp)
         : draw.biasClamp < 0 ? std::max<double>(bias, draw.biasClamp)
                              : bias;
}

void fillTriangle(const Draw& draw, Shading& shading, const Primitive& primitive, const WindowVertex& a,
                  const WindowVertex& b, const WindowVertex& c) {
  Triangle triangle(primitive, a, b, c);
  if (triangle.empty()) return;
  triangle.depthBias = biasOf(draw, triangle, std::max({a.depth, b.depth, c.depth}));
  const Scissor& scissor = draw.scissor;
  const auto pixel = [](double at, NSUInteger from, NSUInteger length) {
    return unsigned(clampTo(at, from, from + length));
  };
  const unsigned left = pixel(std::min({a.x, b.x, c.x}), scissor.x, scissor.width),
                 right = pixel(std::max({a.x, b.x, c.x}) + 1, scissor.x, scissor.width);
  const unsigned top = pixel(std::min({a.y, b.y, c.y}), scissor.y, scissor.height),
                 bottom = pixel(std::max({a.y, b.y, c.y}) + 1, scissor.y, scissor.height);
  for (unsigned y = top & ~1u; y < bottom; y += 2)
    for (unsigned x = left & ~1u; x < right; x += 2) shading.shadeQuad(triangle, x, y);
}

WindowVertex moved(WindowVertex vertex, double x, double y) {
  vertex.x += x, vertex.y += y;
  return vertex;
}

// A point is a square, and a line a band that is one pixel across along its minor axis.
void fillBand(const Draw& draw, Shading& shading, const Primitive& primitive, const WindowVertex& from,
              const WindowVertex& to, double width) {
  const bool steep = std::fabs(to.y - from.y) > std::fabs(to.x - from.x);
  const double x = steep ? width / 2 : 0, y = steep ? 0 : width / 2;
  fillTriangle(draw, shading, primitive, moved(from, -x, -y), moved(from, x, y), moved(to, x, y));
  fillTriangle(draw, shading, primitive, moved(from, -x, -y), moved(to, x, y), moved(to, -x, -y));
}

void fillPolygon(const Draw& draw, Shading& shading, Primitive& primitive, const std::vector<WindowVertex>& corners) {
  double area = 0;
  for (size_t index = 0; index < corners.size(); index++) {
    const WindowVertex &here = corners[index], &next = corners[(index + 1) % corners.size()];
    area += here.x * next.y - next.x * here.y;
  }
  // The window's y points down, so a positive area turns clockwise.
  primitive.front = (area < 0) == bool(draw.counterClockwise);
  if (draw.cullMode == (primitive.front ? CullFront : CullBack)) return;
  for (size_t index = 0; index < corners.size(); index++) {
    if (draw.wireframe)
      fillBand(draw, shading, primitive, corners[index], corners[(index + 1) % corners.size()], 1);
    else if (index >= 2)
      fillTriangle(draw, shading, primitive, corners[0], corners[index - 1], corners[index]);
  }
}

}  // namespace

void rasterize(const Draw& draw, Shading& shading, Primitive& primitive) {
  if (!draw.pipeline->rasterizes) return;
  const List<Port> ports = draw.pipeline->vertex->entry->outputs;
  const int position = findPort(ports, Role::position);
  Polygon polygon(primitive.corners);
  for (unsigned corner = 0; corner < primitive.corners; corner++) {
    for (int axis = 0; axis < 4; axis++) {
      polygon[corner].position[axis] = (*primitive.vertices[corner])[position].words[axis].f;
      if (!std::isfinite(polygon[corner].position[axis])) return;
    }
    polygon[corner].shares[corner] = 1;
    primitive.w[corner] = polygon[corner].position[3];
  }
  std::vector<WindowVertex> corners;
  for (const ClipVertex& vertex : clipToView(polygon, draw)) corners.push_back(toWindow(vertex, draw.viewport));
  if (corners.size() < primitive.corners) return;
  if (primitive.corners == 3) return fillPolygon(draw, shading, primitive, corners);
  if (primitive.corners == 2) return fillBand(draw, shading, primitive, corners[0], corners[1], 1);
  const int size = findPort(ports, Role::point_size);
  REQUIRE(size >= 0, "points are drawn with no [[point_size]], so Metal leaves their size undefined");
  const Word written = (*primitive.vertices[0])[size].words[0];
  // What `-ftrivial-auto-var-init=pattern` leaves in a variable.
  REQUIRE(written.u != 0xFEFEFEFE, "[[point_size]] is never written, so Metal leaves the size of a point undefined");
  primitive.size = clampTo(written.f, 1, 511);
  primitive.center = {corners[0].x, corners[0].y};
  fillBand(draw, shading, primitive, moved(corners[0], -primitive.size / 2, 0),
           moved(corners[0], primitive.size / 2, 0), primitive.size);
}
