// The callee changes its own copy, and the caller's must stay as it was.
#include "record.h"

FUNCTION Record marked(Record record, uint k) {
  record.inner.items[k] = 7777u;
  return record;
}

KERNEL(INPUT(0, Record, a) AND OUTPUT(1, Record, result)) {
  uint n = GLOBAL_ID;
  Record before = a[n];
  Record after = marked(before, n % 3u);
  after.head += before.inner.items[n % 3u];
  result[n] = after;
}
