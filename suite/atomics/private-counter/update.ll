#include "counter.ll"

define hidden ${T} @update(${T} addrspace(${SPACE})* %counter, ${T} %step) noinline {
  %before = atomicrmw ${OP} ${T} addrspace(${SPACE})* %counter, ${T} %step monotonic
  ret ${T} %before
}
