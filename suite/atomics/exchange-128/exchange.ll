; The operand is replaced by the old value.
define ptx_kernel void @exchange(ptr addrspace(1) %slot, ptr addrspace(1) %operand) {
  %new = load i${BITS}, ptr addrspace(1) %operand
  %before = atomicrmw xchg ptr addrspace(1) %slot, i${BITS} %new monotonic, align 16
  store i${BITS} %before, ptr addrspace(1) %operand
  ret void
}
