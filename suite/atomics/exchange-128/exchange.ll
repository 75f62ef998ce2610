define i${BITS} @exchange(ptr addrspace(1) %slot, i${BITS} %new) {
  %before = atomicrmw xchg ptr addrspace(1) %slot, i${BITS} %new monotonic, align 16
  ret i${BITS} %before
}
