#version 450
in Both { layout(location = 2) vec4 a; layout(location = 0) vec4 b; };
layout(location = 0) out vec4 color;
void main() { color = a + b; }
