#include "record.h"

KERNEL(INPUT(0, Record, a) AND OUTPUT(1, Record, result)) {
  result[GLOBAL_ID] = a[15u - GLOBAL_ID];
}
