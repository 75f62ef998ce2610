; A kernel in which each thread passes two of IN to @apply, and stores the OUT that it returns.
; The case says with `let.amd` whether its processor is AMD's or NVIDIA's.
declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @each(${IN} addrspace(1)* %left, ${IN} addrspace(1)* %right, ${OUT} addrspace(1)* %out) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %first = getelementptr ${IN}, ${IN} addrspace(1)* %left, i32 %i
  %second = getelementptr ${IN}, ${IN} addrspace(1)* %right, i32 %i
  %a = load ${IN}, ${IN} addrspace(1)* %first
  %b = load ${IN}, ${IN} addrspace(1)* %second
  %result = call ${OUT} @apply(${IN} %a, ${IN} %b)
  %to = getelementptr ${OUT}, ${OUT} addrspace(1)* %out, i32 %i
  store ${OUT} %result, ${OUT} addrspace(1)* %to
  ret void
}
