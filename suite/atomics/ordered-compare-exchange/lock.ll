#include "../../include/thread-index.ll"

define ptx_kernel void @try_lock(i32 addrspace(1)* %lock, i32 addrspace(1)* %winners) {
  %outcome = cmpxchg i32 addrspace(1)* %lock, i32 0, i32 1 ${ORDER} monotonic
  %taken = extractvalue { i32, i1 } %outcome, 1
  %won = zext i1 %taken to i32
  %n = call i32 @thread_index()
  %mine = getelementptr i32, i32 addrspace(1)* %winners, i32 %n
  store i32 %won, i32 addrspace(1)* %mine
  ret void
}
