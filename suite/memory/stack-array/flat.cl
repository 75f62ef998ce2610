__kernel void flat(__global uint *result, __global const uint *turn, __global const uint *pick) {
  uint i = (uint)get_global_id(0);
  ELEMENT slots[N];
  for (uint k = 0; k < N; k++) {
    uint at = (turn[i] + k) % N;
    slots[at] = (ELEMENT)(16 * i + at);
  }
  result[i] = (uint)slots[pick[i] % N];
}
