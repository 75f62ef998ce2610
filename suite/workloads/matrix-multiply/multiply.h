// A group of 16 by 16 threads computes 64 by 64 elements of the product, and each thread keeps 4 by 4 of them in
// registers. Slices of both factors pass through work-group memory, with zeros beyond their edges.
#include "../../include/portable.h"
#define SLICE 8u
#define SHARED float left[SLICE * 65u], right[SLICE * 64u]
#define FOUR(each, y) each(y, 0) each(y, 1) each(y, 2) each(y, 3)
#define TILE(each) FOUR(each, 0) FOUR(each, 1) FOUR(each, 2) FOUR(each, 3)
#define CLEAR(y, x) float sum##y##x = 0.0f;
#define ADD(y, x) sum##y##x += left[k * 65u + down + y] * right[k * 64u + across + x];
#define STORE(y, x) \
  if (top + down + y < rows && across + x < columns) product[(top + down + y) * columns + across + x] = sum##y##x;

SHARING_KERNEL(INPUT(0, uint, sizes) AND INPUT(1, float, a) AND INPUT(2, float, b) AND OUTPUT(3, float, product)) {
  DECLARE_SHARED
  uint rows = sizes[0], columns = sizes[1], depth = sizes[2];
  uint top = GROUP_ID * 64u, down = LOCAL_ID / 16u * 4u, across = LOCAL_ID % 16u * 4u;
  TILE(CLEAR)
  for (uint first = 0u; first < depth; first += SLICE) {
    for (uint at = LOCAL_ID; at < SLICE * 64u; at += 256u) {
      uint row = top + at / SLICE, k = first + at % SLICE;
      left[at % SLICE * 65u + at / SLICE] = row < rows && k < depth ? a[row * depth + k] : 0.0f;
      k = first + at / 64u;
      right[at] = at % 64u < columns && k < depth ? b[k * columns + at % 64u] : 0.0f;
    }
    BARRIER();
    for (uint k = 0u; k < SLICE && first + k < depth; k++) {
      TILE(ADD)
    }
    BARRIER();
  }
  TILE(STORE)
}
