#version 450
layout(binding = 1) uniform Placing { float value; } placing;
layout(location = 2) out float sent;

void main() {
  sent = placing.value;
  gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
}
