#version 450
struct Inner { vec2 uv; };
out Outer { layout(location = 1) Inner inner; } sent;
void main() { sent.inner.uv = vec2(1); gl_Position = vec4(2); }
