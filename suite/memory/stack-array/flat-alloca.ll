; A stack array in the flat address space (0), where AMDGPU wants 5.
; The run-time indices and the volatile accesses keep the array in memory.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @flat_slots(ptr addrspace(1) %result, i32 %put, i32 %get) {
  %slots = alloca [9 x float], align 4
  %put.at = getelementptr [9 x float], ptr %slots, i32 0, i32 %put
  store volatile float 2.5, ptr %put.at, align 4
  %get.at = getelementptr [9 x float], ptr %slots, i32 0, i32 %get
  %value = load volatile float, ptr %get.at, align 4
  store float %value, ptr addrspace(1) %result, align 4
  ret void
}
