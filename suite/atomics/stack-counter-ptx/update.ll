define i32 @update(i32 addrspace(${SPACE})* %counter, i32 %step) {
  %before = atomicrmw ${OP} i32 addrspace(${SPACE})* %counter, i32 %step monotonic
  ret i32 %before
}
