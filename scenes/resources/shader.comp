#version 450
layout(local_size_x = 2) in;
layout(constant_id = 3) const float scale = 1.0;
layout(set = 0, binding = 0) uniform sampler2D map;
layout(set = 0, binding = 1) buffer Found { float found[]; };
layout(set = 1, binding = 0) uniform First { float value; } first;
layout(set = 1, binding = 1) uniform Second { float second; };
layout(set = 1, binding = 4) uniform texture2D lone;
layout(set = 1, binding = 6) uniform sampler clamped;
layout(push_constant) uniform Pushed { float value; } pushed;

void main() {
  uint thread = gl_LocalInvocationIndex;
  found[7 + thread] = 70 + thread;
  if (thread > 0) return;
  found[0] = second;
  found[1] = first.value;
  found[2] = 255 * textureLod(map, vec2(1.25, 0.5), 0).r;
  found[3] = 255 * textureLod(sampler2D(lone, clamped), vec2(1.25, 0.5), 0).r;
  found[4] = pushed.value;
  found[5] = scale;
  found[6] = found.length();
}
