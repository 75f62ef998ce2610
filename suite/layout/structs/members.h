#include "../../include/portable.h"
STRUCT(Record, MEMBERS)

KERNEL(INPUT(0, Record, records) AND OUTPUT(1, U64, seen)) {
  uint n = GLOBAL_ID;
  seen[3u * n] = CAST(U64, records[n].a);
  seen[3u * n + 1u] = CAST(U64, records[n].b);
  seen[3u * n + 2u] = CAST(U64, records[n].c);
}
