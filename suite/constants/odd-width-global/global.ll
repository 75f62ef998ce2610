@level = addrspace(1) constant i${BITS} -1

define ptx_kernel void @widen(i64 addrspace(1)* %out) {
  %level = load volatile i${BITS}, i${BITS} addrspace(1)* @level
  %word = zext i${BITS} %level to i64
  store i64 %word, i64 addrspace(1)* %out
  ret void
}
