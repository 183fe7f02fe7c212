#version 450
layout(triangles, equal_spacing, cw) in;
layout(location = 0) in uint far[];
void main() { gl_Position = vec4(far[0]); }
