#include "record.h"

KERNEL(INPUT(0, Record, a) AND OUTPUT(1, Record, result)) {
  uint n = GLOBAL_ID;
  Record x = a[n], y = a[15u - n];
  for (uint k = x.head % 4u; k > 0u; k--) {
    Record was = x;
    x = y;
    y = was;
  }
  result[n] = x;
}
