@first = addrspace(${SPACE}) global ${T} undef, align 8
@second = addrspace(${SPACE}) global ${T} undef, align 8

define hidden void @relay(${T} addrspace(${SPACE})* %from, ${T} addrspace(${SPACE})* %to) noinline {
  %value = load atomic ${T}, ${T} addrspace(${SPACE})* %from monotonic, align 8
  store atomic ${T} %value, ${T} addrspace(${SPACE})* %to monotonic, align 8
  ret void
}

define amdgpu_kernel void @run(${T} addrspace(1)* %in, ${T} addrspace(1)* %out) {
  %sent = load ${T}, ${T} addrspace(1)* %in
  store ${T} %sent, ${T} addrspace(${SPACE})* @first
  call void @relay(${T} addrspace(${SPACE})* @first, ${T} addrspace(${SPACE})* @second)
  %received = load ${T}, ${T} addrspace(${SPACE})* @second
  store ${T} %received, ${T} addrspace(1)* %out
  ret void
}
