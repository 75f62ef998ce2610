#include "../../include/thread-index.ll"

define ptx_kernel void @take_ticket(i32 addrspace(1)* %counter, i32 addrspace(1)* %tickets) {
  %ticket = atomicrmw ${OP} i32 addrspace(1)* %counter, i32 1 ${ORDER}
  %n = call i32 @thread_index()
  %mine = getelementptr i32, i32 addrspace(1)* %tickets, i32 %n
  store i32 %ticket, i32 addrspace(1)* %mine
  ret void
}
