#version 450
layout(location = 0) out vec2 uv;
layout(location = 3) out vec4 moss;
void main() { uv = vec2(1); moss = vec4(3); gl_Position = vec4(2); }
