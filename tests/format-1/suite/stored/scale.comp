#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Input { float a[]; };
layout(binding = 1) buffer Output { float b[]; };

void main() {
    b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x] * FACTOR;
}
