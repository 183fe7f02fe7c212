#version 450
layout(set = 0, binding = 1) uniform sampler2D maps[2];
layout(set = 2, binding = 0) readonly buffer Weights { float weights[4]; };
layout(push_constant) uniform Pushed { vec2 shift; float gain; } pushed;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  color = texture(maps[0], uv) * weights[1] + texture(maps[1], uv) * pushed.gain;
}
