define hidden void @set_gain(${T} addrspace(1)* %slot, ${T} %gain) noinline {
  store ${T} %gain, ${T} addrspace(1)* %slot
  ret void
}

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @reset(${T} addrspace(1)* %slot) {
  call void @set_gain(${T} addrspace(1)* %slot, ${T} ${VALUE})
  ret void
}
