define ptx_kernel void @relay(${T} addrspace(1)* %from, ${T} addrspace(1)* %to) {
  %value = load atomic ${T}, ${T} addrspace(1)* %from ${LOAD}, align 8
  store atomic ${T} %value, ${T} addrspace(1)* %to ${STORE}, align 8
  ret void
}
