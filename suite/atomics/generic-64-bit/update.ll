define hidden i64 @update(i64 addrspace(${SPACE})* %counter, i64 %step) noinline {
  %before = atomicrmw ${OP} i64 addrspace(${SPACE})* %counter, i64 %step syncscope("agent") monotonic
  ret i64 %before
}
