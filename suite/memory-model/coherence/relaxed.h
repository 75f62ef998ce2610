#include "../litmus.h"

KERNEL {
  BEGIN
  STORE(x[own], 2u * turn - 1u, RELAXED);
  uint earlier = LOAD(x[other], RELAXED);
  STORE(x[own], 2u * turn, RELAXED);
  uint later = LOAD(x[other], RELAXED);
  FORBID(earlier < 2u * turn - 2u || later < earlier || later > 2u * turn);

  uint first = ADD(y[own], 1u, RELAXED), second = ADD(y[other], 1u, RELAXED);
  FORBID(LOAD(y[own], RELAXED) <= first);
  FORBID(LOAD(y[other], RELAXED) <= second);
}
