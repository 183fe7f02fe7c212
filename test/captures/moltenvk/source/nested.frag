#version 450
struct Inner { vec2 uv; };
in Outer { layout(location = 1) Inner inner; } got;
layout(location = 0) out vec4 color;
void main() { color = got.inner.uv.xyxy; }
