#include "update.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, cells)) {
  UPDATE(cells)
}
