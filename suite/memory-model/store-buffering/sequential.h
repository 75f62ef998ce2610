#include "../litmus.h"

KERNEL {
  BEGIN
  STORE(x[own], turn, SEQ_CST);
  uint first = LOAD(y[own], SEQ_CST);
  STORE(y[other], turn, SEQ_CST);
  uint second = LOAD(x[other], SEQ_CST);
  HALF_SEEN(own, first != turn);
  HALF_SEEN(other, second != turn);
}
