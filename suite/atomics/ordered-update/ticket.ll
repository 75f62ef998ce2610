define i32 @take_ticket(i32 addrspace(1)* %counter) {
  %ticket = atomicrmw ${OP} i32 addrspace(1)* %counter, i32 1 ${ORDER}
  ret i32 %ticket
}
