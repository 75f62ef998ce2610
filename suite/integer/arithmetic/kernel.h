// A narrow value held in a wide register keeps junk above it. The shift and the comparisons would show that junk.
// Sums and products are unsigned, since signed overflow is undefined in C.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, U, half_sum) AND OUTPUT(3, U, difference)
       AND OUTPUT(4, U, product) AND OUTPUT(5, V, smaller) AND OUTPUT(6, U, gap)) {
  uint n = GLOBAL_ID;
  U x = CONVERT(U, a[n]);
  U y = CONVERT(U, b[n]);
  U sum = x + y;
  half_sum[n] = sum >> CAST(U, 1);
  difference[n] = x - y;
#if N == 1 && BITS == 16
  // C would promote both to int, which the product can overflow.
  product[n] = CAST(U, CAST(uint, x) * CAST(uint, y));
#else
  product[n] = x * y;
#endif
  smaller[n] = IF_LESS(a[n], b[n], a[n], b[n]);
  gap[n] = IF_LESS(a[n], b[n], y - x, x - y);
}
