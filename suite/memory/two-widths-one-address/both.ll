define ptx_kernel void @both(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %place = getelementptr i8, ptr addrspace(1) %in, i64 ${OFFSET}
  %bytes = load <16 x i8>, ptr addrspace(1) %place, align 16
  %shorts = load <16 x i16>, ptr addrspace(1) %in, align 16
  %narrow = trunc <16 x i16> %shorts to <16 x i8>
  %sum = add <16 x i8> %narrow, %bytes
  store <16 x i8> %sum, ptr addrspace(1) %out, align 16
  ret void
}
