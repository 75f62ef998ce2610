define void @relay(${T} addrspace(${SPACE})* %from, ${T} addrspace(${SPACE})* %to) {
  %value = load atomic ${T}, ${T} addrspace(${SPACE})* %from monotonic, align 8
  store atomic ${T} %value, ${T} addrspace(${SPACE})* %to monotonic, align 8
  ret void
}
