#version 450
layout(constant_id = 0) const int A = 1;
layout(constant_id = 7) const int B = 1;
layout(constant_id = 3) const uint U = 1;
layout(constant_id = 100) const float F = 1;
layout(constant_id = 4) const int left_alone = 9;
layout(binding = 0) buffer Seen { int seen[12]; };

const ivec3 joined = ivec3(A, B, 2);
const ivec2 swizzled = joined.yx * ivec2(B, 1);

void main() {
  seen = int[](A / B, A >> B, int(U >> B), int(U % B), int(U / B), int(A < B), int(U > B), ~A ^ B, swizzled.y, swizzled.x,
               int(8 * F), left_alone);
}
