#version 450
layout(location = 0) in vec3 worldNormal;
layout(location = 2) in vec3 toEye;
layout(location = 5) in vec2 uv;
layout(location = 0) out vec4 color;
struct Light { vec3 direction; float power; vec3 tint; int kind; };
layout(set = 0, binding = 1) uniform Lights { Light lights[4]; int count; };
layout(set = 2, binding = 0) uniform sampler2D albedo;

void main() {
  vec4 base = texture(albedo, uv);
  if (base.a < 0.2) discard;
  vec3 n = normalize(worldNormal);
  vec3 sum = vec3(0.05);
  for (int i = 0; i < min(count, 4); i++) {
    vec3 towards = normalize(lights[i].direction);
    float diffuse = max(dot(n, towards), 0.0);
    float gloss = pow(max(dot(n, normalize(towards + toEye)), 0.01), 8.0);
    sum += lights[i].tint * (lights[i].kind == 7 ? diffuse + gloss : diffuse / lights[i].power);
  }
  color = vec4(sqrt(abs(sum * base.rgb)), base.a);
}
