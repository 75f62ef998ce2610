define ptx_kernel void @difference(float addrspace(1)* %out, <${N} x i8> %bytes) {
  %first = extractelement <${N} x i8> %bytes, i32 0
  %second = extractelement <${N} x i8> %bytes, i32 1
  %x = ${CONVERT} i8 %first to float
  %y = ${CONVERT} i8 %second to float
  %gap = fsub float %x, %y
  store float %gap, float addrspace(1)* %out
  ret void
}
