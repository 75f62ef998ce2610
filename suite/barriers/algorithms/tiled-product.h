// Two 16 x 16 matrices, in tiles of 8 x 8.
#include "../../include/portable.h"
#define SHARED uint tile[2][8][8]

SHARING_KERNEL(INPUT(0, uint, a) AND INPUT(1, uint, b) AND OUTPUT(2, uint, result)) {
  DECLARE_SHARED
  uint y = LOCAL_ID / 8u, x = LOCAL_ID % 8u;
  uint row = GROUP_ID / 2u * 8u + y, column = GROUP_ID % 2u * 8u + x, sum = 0u;
  for (uint start = 0u; start < 16u; start += 8u) {
    tile[0][y][x] = a[row * 16u + start + x];
    tile[1][y][x] = b[(start + y) * 16u + column];
    BARRIER();
    for (uint k = 0u; k < 8u; k++)
      sum += tile[0][y][k] * tile[1][k][x];
    BARRIER();
  }
  result[row * 16u + column] = sum;
}
