@scale = addrspace(1) global ${INITIALIZER}
