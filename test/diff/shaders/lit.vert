#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in uvec2 joints;
layout(location = 4) in float weight;
layout(location = 0) out vec3 worldNormal;
layout(location = 2) out vec3 toEye;
layout(location = 5) out vec2 uv;
layout(set = 0, binding = 0) uniform Camera { mat4 clipFromWorld; vec3 eye; float time; } camera;
layout(set = 1, binding = 0) readonly buffer Skin { mat4 bones[]; };

void main() {
  mat4 bone = bones[joints.x] * weight + bones[joints.y] * (1.0 - weight);
  vec4 world = bone * vec4(position + normal * sin(camera.time + position.y), 1.0);
  worldNormal = normalize(mat3(bone) * normal);
  toEye = camera.eye - world.xyz;
  uv = position.xz / 4.0 + float(gl_InstanceIndex);
  gl_Position = camera.clipFromWorld * world;
}
