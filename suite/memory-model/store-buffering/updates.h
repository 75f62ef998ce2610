// Adding 0 is no mere load: it releases too, and it reads the newest value.
#include "../litmus.h"

KERNEL {
  BEGIN
  ADD(x[own], 1u, ACQ_REL);
  uint first = ADD(y[own], 0u, ACQ_REL);
  ADD(y[other], 1u, ACQ_REL);
  uint second = ADD(x[other], 0u, ACQ_REL);
  HALF_SEEN(own, first != turn);
  HALF_SEEN(other, second != turn);
}
