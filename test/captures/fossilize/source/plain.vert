#version 450
layout(location = 0) in vec3 place;
layout(location = 2) in ivec2 cell;
layout(location = 1) out vec2 uv;
void main() { gl_Position = vec4(place, 1); uv = vec2(cell); }
