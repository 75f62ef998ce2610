define amdgpu_kernel void @array(i32 %i) {
  %array = alloca [16 x i32], addrspace(${space})
  %at = getelementptr [16 x i32], ptr addrspace(${space}) %array, i32 0, i32 %i
  store volatile i32 %i, ptr addrspace(${space}) %at
  ret void
}
