#version 450
layout(vertices = 3) out;
layout(location = 3) in uint last[];
layout(location = 0) out uint near[];
void main() { near[gl_InvocationID] = last[0]; gl_TessLevelOuter[0] = 1.0; }
