// Sixteen threads share a row. A block has 32 weights of four bits, stored with an offset of 8, and 32 signed bytes of
// the vector. The low nibbles of a block's bytes are its first 16 weights. Each block has a scale on either side.
#include "../../include/portable.h"
#define SHARED float partial[THREADS]

FUNCTION int four_products(uint nibbles, uint bytes) {
  int sum = 0;
  for (uint at = 0u; at < 32u; at += 8u)
    sum += (CAST(int, (nibbles >> at) & 15u) - 8) * (CAST(int, bytes << (24u - at)) >> 24);
  return sum;
}

SHARING_KERNEL(INPUT(0, uint, weights) AND INPUT(1, float, weight_scales) AND INPUT(2, uint, values) AND
               INPUT(3, float, value_scales) AND OUTPUT(4, float, result)) {
  DECLARE_SHARED
  uint row = GLOBAL_ID / 16u, lane = LOCAL_ID % 16u, word = lane % 4u;
  float sum = 0.0f;
  for (uint block = lane / 4u; block < BLOCKS; block += 4u) {
    uint nibbles = weights[(row * BLOCKS + block) * 4u + word];
    int whole = four_products(nibbles, values[block * 8u + word]) + four_products(nibbles >> 4, values[block * 8u + 4u + word]);
    sum += weight_scales[row * BLOCKS + block] * value_scales[block] * CAST(float, whole);
  }
  partial[LOCAL_ID] = sum;
  for (uint apart = 8u; apart > 0u; apart /= 2u) {
    BARRIER();
    if (lane < apart) partial[LOCAL_ID] += partial[LOCAL_ID + apart];
  }
  if (lane == 0u) result[row] = partial[LOCAL_ID];
}
