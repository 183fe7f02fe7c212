#include <metal_stdlib>
using namespace metal;

// The vertex kernel's record has 48 bytes, with the blue at 32.
struct Written { float4 place; float4 shade; float blue; };
// The control kernel reads a narrower shade, so its record has 32 bytes, with the blue at 24.
struct Read { float4 place; float2 shade; float blue; };
struct Point { float4 place; float4 color; };

kernel void vertices(uint index [[thread_position_in_grid]], device Written* spvOut [[buffer(25)]]) {
  const float2 corner = float2(index & 1u, index >> 1u) * 4.0f - 1.0f;
  spvOut[index] = Written{float4(corner, 0.0f, 1.0f), float4(20.0f, 40.0f, 60.0f, 80.0f), 100.0f};
}

kernel void control(uint index [[thread_position_in_grid]],
                    const device Read* spvIn [[buffer(30)]],
                    device Point* spvOut [[buffer(25)]],
                    device MTLTriangleTessellationFactorsHalf* spvTessLevel [[buffer(23)]]) {
  // Every thread reads the first record, whose place has not moved. So the patch covers the target either way.
  const float2 corner = spvIn[0].place.xy + float2(index & 1u, index >> 1u) * 4.0f;
  spvOut[index] = Point{float4(corner, 0.0f, 1.0f), float4(spvIn[0].shade, spvIn[0].blue, 255.0f) / 255.0f};
  spvTessLevel[0].edgeTessellationFactor[index] = 3.0h;
  spvTessLevel[0].insideTessellationFactor = 3.0h;
}

struct Varyings {
  float4 place [[position]];
  float4 color [[user(color)]];
};

[[patch(triangle, 3)]] vertex Varyings evaluation(float3 at [[position_in_patch]],
                                                  const device Point* spvIn [[buffer(30)]]) {
  return Varyings{at.x * spvIn[0].place + at.y * spvIn[1].place + at.z * spvIn[2].place, spvIn[0].color};
}

fragment float4 paint(Varyings in [[stage_in]]) { return in.color; }
