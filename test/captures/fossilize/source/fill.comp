#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Cells { uint cells[]; };
void main() { cells[gl_GlobalInvocationID.x] = 1; }
