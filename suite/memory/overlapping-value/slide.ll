define ptx_kernel void @slide(i32 addrspace(1)* %words, i32 %from, i32 %to) {
  %first = getelementptr i32, i32 addrspace(1)* %words, i32 %from
  %second = getelementptr i32, i32 addrspace(1)* %words, i32 %to
  %source = bitcast i32 addrspace(1)* %first to ${T} addrspace(1)*
  %target = bitcast i32 addrspace(1)* %second to ${T} addrspace(1)*
  %value = load ${T}, ${T} addrspace(1)* %source, align 4
  store ${T} %value, ${T} addrspace(1)* %target, align 4
  ret void
}
