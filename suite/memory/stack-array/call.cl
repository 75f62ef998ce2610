// The callee writes to its caller's stack frame.
__attribute__((noinline)) void fill(uint *slots, uint base, uint turn) {
  for (uint k = 0; k < N; k++) {
    uint at = (turn + k) % N;
    slots[at] = base + at;
  }
}

__kernel void across_call(__global uint *result, __global const uint *turn, __global const uint *pick) {
  uint i = (uint)get_global_id(0);
  uint slots[N];
  fill(slots, 16 * i, turn[i]);
  result[i] = slots[pick[i] % N];
}
