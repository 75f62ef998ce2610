@target = addrspace(1) global i32 0
@entry = addrspace(1) global <{ ${BEFORE}, i32 addrspace(1)* }> <{ ${BEFORE} 5, i32 addrspace(1)* @target }>
