#include "../../include/portable.h"
STRUCT(Record, ${spell(u8)} a; ${spell(u16, 3)} b; ${spell(u16)} c;)

KERNEL(INPUT(0, Record, records) AND OUTPUT(1, U64, seen)) {
  uint n = GLOBAL_ID;
  seen[3u * n] = CAST(U64, records[n].a);
  seen[3u * n + 1u] = CAST(U64, records[n].b.z);
  seen[3u * n + 2u] = CAST(U64, records[n].c);
}
