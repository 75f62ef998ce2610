define ptx_kernel void @widen(i32 addrspace(1)* %out, i${BITS} %level) {
  %word = zext i${BITS} %level to i32
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
