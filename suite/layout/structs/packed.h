// The wide members lie at every misalignment.
#include "../../include/portable.h"
typedef struct __attribute__((packed)) { unsigned char a; U64 b; uint c; } Record;

KERNEL(INPUT(0, Record, records) AND OUTPUT(1, U64, seen)) {
  uint n = GLOBAL_ID;
  Record copy = records[n];
  seen[3u * n] = copy.a;
  seen[3u * n + 1u] = records[n].b;
  seen[3u * n + 2u] = copy.c;
}
