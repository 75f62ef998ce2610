#include "../../include/portable.h"

KERNEL(INPUT(0, int, top) AND INPUT(1, int, bottom) AND OUTPUT(2, ${spell(i64)}, quotient)) {
  uint n = GLOBAL_ID;
  quotient[n] = CAST(${spell(i64)}, top[n]) / CAST(${spell(i64)}, bottom[n]);
}
