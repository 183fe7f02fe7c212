#version 450
layout(location = 0) out vec2 uv;
void main() { uv = vec2(1); gl_Position = vec4(2); }
