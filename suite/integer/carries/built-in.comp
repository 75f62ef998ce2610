#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, uint, a) INPUT(1, uint, b) OUTPUT(2, uint, sum) OUTPUT(3, uint, difference)

void main() {
  uint carry = 0u, borrow = 0u, first, second;
  for (uint limb = 0u; limb < 4u; limb++) {
    uint k = 4u * gl_GlobalInvocationID.x + limb;
    sum[k] = uaddCarry(uaddCarry(a[k], b[k], first), carry, second);
    carry = first + second;
    difference[k] = usubBorrow(usubBorrow(a[k], b[k], first), borrow, second);
    borrow = first + second;
  }
}
