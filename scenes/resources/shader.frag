#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 2) uniform Painting { float value; } painting;
layout(location = 2) in float sent;
layout(location = 0) out vec4 color;

void main() {
  color = vec4(texture(map, vec2(0.5)).r, sent / 255, painting.value / 255, 1);
}
