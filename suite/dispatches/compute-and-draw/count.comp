#version 450
layout(local_size_x = 16) in;
layout(binding = 2) buffer Drawn { uint drawn[]; };
layout(binding = 3) buffer Total { uint total; };

void main() { atomicAdd(total, drawn[gl_LocalInvocationIndex]); }
