#include "../litmus.h"

KERNEL {
  BEGIN
  uint first = LOAD(x[own], ACQUIRE);
  STORE(y[own], turn, RELEASE);
  uint second = LOAD(y[other], ACQUIRE);
  STORE(x[other], turn, RELEASE);
  HALF_SEEN(own, first == turn);
  HALF_SEEN(other, second == turn);
}
