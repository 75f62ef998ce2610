declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @narrow(${spell(T)} addrspace(1)* %in, ${TO} addrspace(1)* %out) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %from = getelementptr ${spell(T)}, ${spell(T)} addrspace(1)* %in, i32 %i
  %x = load ${spell(T)}, ${spell(T)} addrspace(1)* %from
  %short = fptrunc ${spell(T)} %x to ${TO}
  %to = getelementptr ${TO}, ${TO} addrspace(1)* %out, i32 %i
  store ${TO} %short, ${TO} addrspace(1)* %to, align 2
  ret void
}
