#version 450
layout(binding = 0) buffer Counts { uvec3 counts; };
layout(push_constant) uniform Values { uint turn; };

void main() { counts = turn == 0 ? uvec3(3, 2, 2) : turn == 1 ? uvec3(4, 0, 2) : uvec3(1, 3, 1); }
