#version 450
layout(constant_id = 3) const int COUNT = 2;
layout(constant_id = 4) const bool MIRROR = false;
layout(constant_id = 5) const float SCALE = 1;
layout(constant_id = 6) const double SHIFT = 0;
layout(location = 0) out float weights[COUNT];
void main() { gl_Position = vec4(MIRROR ? -SCALE : SCALE, float(SHIFT), 0, 1); for (int i = 0; i < COUNT; i++) weights[i] = i; }
