define ${T} @update(${T} addrspace(${SPACE})* %counter, ${T} %step) {
  %before = atomicrmw ${OP} ${T} addrspace(${SPACE})* %counter, ${T} %step monotonic
  ret ${T} %before
}
