// The last two narrow and widen again, which an optimiser must not shorten to one conversion.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, U16, to_16) AND OUTPUT(2, U32, to_32) AND OUTPUT(3, WIDE, to_64)
       AND OUTPUT(4, WIDE, through_u16) AND OUTPUT(5, WIDE, through_i16)) {
  uint n = GLOBAL_ID;
  V x = a[n];
  to_16[n] = CONVERT(U16, x);
  to_32[n] = CONVERT(U32, x);
  to_64[n] = CONVERT(WIDE, x);
  U16 low = CONVERT(U16, x >> CAST(V, 3));
  I16 signed_low = CONVERT(I16, x >> CAST(V, 1));
  through_u16[n] = CONVERT(WIDE, low);
  through_i16[n] = CONVERT(WIDE, signed_low);
}
