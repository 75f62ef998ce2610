; A kernel in which each thread passes one IN to @apply, and stores the OUT that it returns.
; The case says with `let.amd` whether its processor is AMD's or NVIDIA's.
declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @each(${IN} addrspace(1)* %in, ${OUT} addrspace(1)* %out) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %from = getelementptr ${IN}, ${IN} addrspace(1)* %in, i32 %i
  %x = load ${IN}, ${IN} addrspace(1)* %from
  %result = call ${OUT} @apply(${IN} %x)
  %to = getelementptr ${OUT}, ${OUT} addrspace(1)* %out, i32 %i
  store ${OUT} %result, ${OUT} addrspace(1)* %to
  ret void
}
