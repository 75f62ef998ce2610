#include "counter.ll"

define hidden i32 @update(i32 addrspace(${SPACE})* %slot, i32 %old) noinline {
  %new = xor i32 %old, -1
  %outcome = cmpxchg i32 addrspace(${SPACE})* %slot, i32 %old, i32 %new monotonic monotonic
  %before = extractvalue { i32, i1 } %outcome, 0
  ret i32 %before
}
