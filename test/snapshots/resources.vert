#version 450
layout(set = 1, binding = 2) uniform Camera { mat4 view; } camera;
layout(push_constant) uniform Pushed { vec2 shift; float gain; } pushed;
layout(location = 3) in vec2 corner;
layout(location = 1) out vec2 uv;

void main() {
  uv = corner + pushed.shift;
  gl_Position = camera.view * vec4(corner, 0, 1);
}
