define weak hidden void @set_area(${T} ${PASSING} %area, ${T} addrspace(1)* %out) noinline {
  store ${T} %area, ${T} addrspace(1)* %out
  ret void
}

define amdgpu_kernel void @square(${T} %side, ${T} addrspace(1)* %out) {
  %area = fmul ${T} %side, %side
  call void @set_area(${T} ${PASSING} %area, ${T} addrspace(1)* %out)
  ret void
}
