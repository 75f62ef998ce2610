@target = addrspace(1) global i32 0
@entry = addrspace(1) global ${INITIALIZER}
