; The kernel of flat-alloca.ll with its array in address space 5. Typed pointers parse on every LLVM.
target datalayout = "A5"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @private_slots(float addrspace(1)* %result, i32 %put, i32 %get) {
  %slots = alloca [9 x float], align 4, addrspace(5)
  %put.at = getelementptr [9 x float], [9 x float] addrspace(5)* %slots, i32 0, i32 %put
  store volatile float 2.5, float addrspace(5)* %put.at, align 4
  %get.at = getelementptr [9 x float], [9 x float] addrspace(5)* %slots, i32 0, i32 %get
  %value = load volatile float, float addrspace(5)* %get.at, align 4
  store float %value, float addrspace(1)* %result, align 4
  ret void
}
