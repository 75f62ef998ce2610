define i32 @exchange(i32 addrspace(${SPACE})* %slot, i32 %old, i32 %new) {
  %outcome = cmpxchg i32 addrspace(${SPACE})* %slot, i32 %old, i32 %new monotonic monotonic
  %before = extractvalue { i32, i1 } %outcome, 0
  ret i32 %before
}
