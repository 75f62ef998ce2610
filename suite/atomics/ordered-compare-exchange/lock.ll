define i1 @try_lock(i32 addrspace(1)* %lock) {
  %outcome = cmpxchg i32 addrspace(1)* %lock, i32 0, i32 1 ${ORDER} monotonic
  %taken = extractvalue { i32, i1 } %outcome, 1
  ret i1 %taken
}
