#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Marks { uint marks[]; };

void main() { marks[gl_GlobalInvocationID.x] *= 2; }
