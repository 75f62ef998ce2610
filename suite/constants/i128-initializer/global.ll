@table = addrspace(1) global ${INITIALIZER}
