// Members of three sizes, so the structure has padding, and an array inside the array.
typedef struct {
  uchar tag;
  float weight;
  ushort steps[3];
} Record;

__kernel void structs(__global uint *result, __global const uint *turn, __global const uint *pick) {
  uint i = (uint)get_global_id(0);
  Record records[N];
  for (uint k = 0; k < N; k++) {
    uint at = (turn[i] + k) % N;
    records[at].tag = (uchar)at;
    records[at].weight = (float)(i + at);
    for (uint s = 0; s < 3; s++)
      records[at].steps[s] = (ushort)(at + s);
  }
  Record chosen = records[pick[i] % N];
  result[i] = (uint)chosen.weight + 1000u * chosen.tag + 100000u * chosen.steps[turn[i] % 3];
}
