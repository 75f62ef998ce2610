define ${T} @update(${T} addrspace(1)* %total, ${T} %step) {
  %before = atomicrmw ${OP} ${T} addrspace(1)* %total, ${T} %step monotonic
  ret ${T} %before
}
