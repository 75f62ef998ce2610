declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @add(float addrspace(1)* %total, float addrspace(1)* %seen, float %step) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw fadd float addrspace(1)* %total, float %step syncscope("agent") monotonic
  %mine = getelementptr float, float addrspace(1)* %seen, i32 %n
  store float %old, float addrspace(1)* %mine
  ret void
}
