; An array of no elements, in the address space SPACE. The launch gives a length of 0, so it is never accessed.
target datalayout = "${SPACE == 5 ? 'A5' : ''}"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @no_slots(ptr addrspace(1) %result, i32 %length, float %given) {
start:
  %slots = alloca float, i32 0, align 4, addrspace(${SPACE})
  %empty = icmp eq i32 %length, 0
  br i1 %empty, label %done, label %use

use:
  store float %given, ptr addrspace(${SPACE}) %slots, align 4
  %kept = load float, ptr addrspace(${SPACE}) %slots, align 4
  br label %done

done:
  %value = phi float [ 2.5, %start ], [ %kept, %use ]
  store float %value, ptr addrspace(1) %result, align 4
  ret void
}
