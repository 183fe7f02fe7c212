#version 450
layout(vertices = 3) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out uint near[];
layout(location = 2) out uint far[];
void main() {
  near[gl_InvocationID] = uint(uv[0].x);
  far[gl_InvocationID] = uint(gl_in[0].gl_Position.x);
  gl_TessLevelOuter[0] = 1.0;
}
