declare hidden void @set_area(${T} ${PASSING})

define amdgpu_kernel void @square(${T} %side) {
  %area = fmul ${T} %side, %side
  call void @set_area(${T} ${PASSING} %area)
  ret void
}
