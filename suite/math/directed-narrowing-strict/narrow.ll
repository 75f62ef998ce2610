declare i32 @llvm.amdgcn.workitem.id.x()
declare half @llvm.fptrunc.round.f16.f32(float, metadata)

define amdgpu_kernel void @narrow(ptr addrspace(1) %in, ptr addrspace(1) %out) ${STRICT} {
  %n = call i32 @llvm.amdgcn.workitem.id.x() ${STRICT}
  %from = getelementptr float, ptr addrspace(1) %in, i32 %n
  %x = load float, ptr addrspace(1) %from
  %up = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward") ${STRICT}
  %to = getelementptr half, ptr addrspace(1) %out, i32 %n
  store half %up, ptr addrspace(1) %to
  ret void
}
