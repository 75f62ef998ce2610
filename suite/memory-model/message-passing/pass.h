#include "../litmus.h"

KERNEL {
  BEGIN
  x[own] = turn;
#if FENCED
  FENCE(RELEASE);
  STORE(y[own], turn, RELAXED);
  uint flag = LOAD(y[other], RELAXED);
  FENCE(ACQUIRE);
#else
  STORE(y[own], turn, RELEASE);
  uint flag = LOAD(y[other], ACQUIRE);
#endif
  FORBID(flag == turn ? x[other] != turn : flag != turn - 1u);
}
