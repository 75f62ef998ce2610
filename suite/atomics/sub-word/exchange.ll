declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @exchange(${T} addrspace(1)* %slots, ${T} addrspace(1)* %operands) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %slot = getelementptr ${T}, ${T} addrspace(1)* %slots, i32 %i
  %operand = getelementptr ${T}, ${T} addrspace(1)* %operands, i32 %i
  %old = load ${T}, ${T} addrspace(1)* %operand
  %new = xor ${T} %old, -1
  %outcome = cmpxchg ${T} addrspace(1)* %slot, ${T} %old, ${T} %new monotonic monotonic
  %before = extractvalue { ${T}, i1 } %outcome, 0
  store ${T} %before, ${T} addrspace(1)* %operand
  ret void
}
