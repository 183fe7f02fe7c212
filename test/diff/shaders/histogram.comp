#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) buffer Results { uint counts[4]; float smoothed[]; };
layout(push_constant) uniform Range { float least; float most; };
shared float tile[16];

void main() {
  uint i = gl_LocalInvocationIndex;
  float value = (values[gl_GlobalInvocationID.x] - least) / (abs(most) + 0.5);
  tile[i] = value;
  barrier();
  smoothed[gl_GlobalInvocationID.x] = value * 0.5 + (tile[(i + 1) & 15] + tile[(i + 15) & 15]) * 0.25;
  atomicAdd(counts[uint(floor(abs(value) * 7.3)) & 3], i + 1);
}
