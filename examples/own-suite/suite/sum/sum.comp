#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Input { uint a[]; };
layout(binding = 1) buffer Output { uint sum[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    sum[i] = a[i] + a[i];
}
