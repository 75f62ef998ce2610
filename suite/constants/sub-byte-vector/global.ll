@weights = addrspace(1) constant ${INITIALIZER}
