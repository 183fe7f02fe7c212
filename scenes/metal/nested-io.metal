#include <metal_stdlib>
using namespace metal;

struct Tint { float red; float green; };
struct Vertex {
  float4 place [[position]];
  Tint tint;
};
struct Primitive { float blue; };
struct Payload { float green; };

[[object]] void launch(object_data Payload& payload [[payload]], mesh_grid_properties grid) {
  payload.green = 90.0f;
  grid.set_threadgroups_per_grid(uint3(1));
}

[[mesh]] void cover(mesh<Vertex, Primitive, 3, 1, topology::triangle> out,
                    const object_data Payload& payload [[payload]],
                    uint index [[thread_index_in_threadgroup]]) {
  Vertex corner;
  corner.place = float4(float2(index & 1u, index >> 1u) * 4.0f - 1.0f, 0.0f, 1.0f);
  corner.tint = Tint{30.0f, payload.green};
  out.set_vertex(index, corner);
  out.set_index(index, index);
  if (index > 0) return;
  out.set_primitive(0, Primitive{150.0f});
  out.set_primitive_count(1);
}

struct Inputs {
  Vertex corner;
  Primitive primitive;
};

fragment float4 paint(Inputs in [[stage_in]]) {
  return float4(in.corner.tint.red, in.corner.tint.green, in.primitive.blue, 255.0f) / 255.0f;
}
