@level = addrspace(1) constant i${BITS} 1
