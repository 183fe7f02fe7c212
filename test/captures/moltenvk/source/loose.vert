#version 450
layout(location = 0) out vec4 first;
layout(location = 2) out vec4 second;
layout(location = 3) out vec4 third;
void main() { first = vec4(1); second = vec4(2); third = vec4(3); gl_Position = vec4(4); }
