declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @update(${T} addrspace(1)* %slots, ${T} addrspace(1)* %operands) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %slot = getelementptr ${T}, ${T} addrspace(1)* %slots, i32 %i
  %operand = getelementptr ${T}, ${T} addrspace(1)* %operands, i32 %i
  %step = load ${T}, ${T} addrspace(1)* %operand
  %before = atomicrmw ${OP} ${T} addrspace(1)* %slot, ${T} %step monotonic
  store ${T} %before, ${T} addrspace(1)* %operand
  ret void
}
