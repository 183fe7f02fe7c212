#version 450
layout(constant_id = 3) const int COUNT = 2;
layout(location = 0) in float weights[COUNT];
layout(location = 0) out vec4 color;
void main() { color = vec4(weights[COUNT - 1]); }
