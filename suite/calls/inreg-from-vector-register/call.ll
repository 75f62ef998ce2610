define weak hidden void @set_area(${T} ${PASSING} %area) noinline {
  ret void
}

define amdgpu_kernel void @square(${T} %side) {
  %area = fmul ${T} %side, %side
  call void @set_area(${T} ${PASSING} %area)
  ret void
}
