define ${T} @update(${T} addrspace(1)* %counter, ${T} %step) {
  %before = atomicrmw ${OP} ${T} addrspace(1)* %counter, ${T} %step monotonic
  ret ${T} %before
}
