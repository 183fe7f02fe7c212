#include <metal_stdlib>
using namespace metal;

// These names count the 9 vertices and the 3 primitives, which take no locations.
struct Vertex {
  float4 place [[position]];
  float red [[user(locn0)]];
  float green [[user(locn9)]];
};
struct Primitive {
  float blue [[user(locn18)]];
  float alpha [[user(locn21)]];
};

[[mesh]] void cover(mesh<Vertex, Primitive, 9, 3, topology::triangle> out) {
  for (uint index = 0; index < 3; index++) {
    Vertex corner;
    corner.place = float4(float2(index & 1u, index >> 1u) * 4.0f - 1.0f, 0.0f, 1.0f);
    corner.red = 60.0f;
    corner.green = 120.0f;
    out.set_vertex(index, corner);
    out.set_index(index, index);
  }
  out.set_primitive(0, Primitive{180.0f, 240.0f});
  out.set_primitive_count(1);
}

struct Inputs {
  float red [[user(locn0)]];
  float green [[user(locn1)]];
  float blue [[user(locn2)]];
  float alpha [[user(locn3)]];
};

fragment float4 paint(Inputs in [[stage_in]]) { return float4(in.red, in.green, in.blue, in.alpha) / 255.0f; }
