declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @narrow(${IN} addrspace(1)* %in, ${OUT} addrspace(1)* %out) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %from = getelementptr ${IN}, ${IN} addrspace(1)* %in, i32 %i
  %wide = load ${IN}, ${IN} addrspace(1)* %from
  %short = fptrunc ${IN} %wide to ${OUT}
  %to = getelementptr ${OUT}, ${OUT} addrspace(1)* %out, i32 %i
  store ${OUT} %short, ${OUT} addrspace(1)* %to
  ret void
}
