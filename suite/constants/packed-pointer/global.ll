%packed = type <{ ${BEFORE}, i32 addrspace(1)* }>

@target = addrspace(1) global i32 77
@entry = addrspace(1) global %packed <{ ${BEFORE} 5, i32 addrspace(1)* @target }>

define ptx_kernel void @follow(i32 addrspace(1)* %out) {
  %field = getelementptr %packed, %packed addrspace(1)* @entry, i32 0, i32 1
  %pointer = load volatile i32 addrspace(1)*, i32 addrspace(1)* addrspace(1)* %field, align 1
  %value = load i32, i32 addrspace(1)* %pointer
  store i32 %value, i32 addrspace(1)* %out
  ret void
}
