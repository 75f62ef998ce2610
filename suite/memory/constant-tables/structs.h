#include "../../include/portable.h"

STRUCT(Entry, int whole; float scale; int pair[2];)
CONSTANT Entry table[3] = {{5, 2.0f, {10, 20}}, {-6, 4.0f, {30, 40}}, {7, -8.0f, {50, 60}}};

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, int, result)) {
  uint k = a[GLOBAL_ID];
  result[GLOBAL_ID] = table[k % 3u].whole + CAST(int, 100.0f * table[k % 3u].scale) + table[k % 3u].pair[k / 6u];
}
