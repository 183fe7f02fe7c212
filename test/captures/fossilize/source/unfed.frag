#version 450
layout(location = 5) in vec2 fog;
layout(location = 0) out vec4 color;
void main() { color = vec4(fog, 0, 1); }
