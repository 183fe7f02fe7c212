// The vertex function and primitive assembly.
#include "vertices.h"

#include "raster.h"

namespace {

Value vertexInput(const Draw& draw, const DrawCall& call, const Port& port, uint32_t vertex, NSUInteger instance) {
  switch (port.role) {
    case Role::attribute:
      return draw.pipeline->input.fetch(draw.vertexBindings, port, vertex, call.baseInstance, instance);
    case Role::vertex_id: return uints(vertex);
    case Role::instance_id: return uints(call.baseInstance + instance);
    case Role::base_vertex: return uints(call.indices ? call.baseVertex : call.first);
    case Role::base_instance: return uints(call.baseInstance);
    default: fail("%s is no input of a vertex function", port.name);
  }
}

void drawInstance(const Draw& draw, const DrawCall& call, Shading& shading, NSUInteger instance) {
  const bool strip = call.type == LineStrip || call.type == TriangleStrip;
  const size_t corners = call.type == Points ? 1 : call.type <= LineStrip ? 2 : 3;
  std::vector<Outputs> window;
  unsigned primitives = 0;
  bool odd = false;
  for (NSUInteger position = 0; position < call.count; position++) {
    uint32_t vertex = call.first + position;
    if (call.indices) {
      vertex = indexAt(*call.indices, call.indexOffset, call.indexBytes, position);
      if (strip && vertex == ~0u >> (32 - 8 * call.indexBytes)) {
        window.clear(), odd = false;
        continue;
      }
      vertex += call.baseVertex;
    }
    window.push_back(
        shadeVertex(draw, [&](const Port& port) { return vertexInput(draw, call, port, vertex, instance); }));
    if (window.size() < corners) continue;
    Primitive primitive{unsigned(corners), primitives++};
    for (size_t corner = 0; corner < corners; corner++) primitive.vertices[corner] = &window[corner];
    // Every other triangle of a strip turns the other way. Its first vertex stays first: flat inputs come from there.
    if (odd && corners == 3) std::swap(primitive.vertices[1], primitive.vertices[2]);
    rasterize(draw, shading, primitive);
    window.erase(window.begin(), strip ? window.begin() + 1 : window.end());
    odd = strip && !odd;
  }
}

}  // namespace

Outputs shadeVertex(const Draw& draw, const std::function<Value(const Port&)>& input) {
  const Entry& entry = *draw.pipeline->vertex->entry;
  std::vector<Value> inputs;
  for (const Port& port : entry.inputs) inputs.push_back(port.present ? input(port) : Value{});
  Outputs outputs(entry.outputs.count);
  const Call call{&draw.vertexTables, inputs.data(), outputs.data()};
  runThreads(entry.name, 1, Grouping::Alone, [&](Thread&) { entry.run(call); });
  return outputs;
}

void runDraw(const Draw& draw, const DrawCall& call) {
  Shading shading(draw);
  for (NSUInteger instance = 0; instance < call.instances; instance++) drawInstance(draw, call, shading, instance);
}
