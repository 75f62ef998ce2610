declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @update(${FLOAT} addrspace(1)* %totals, ${FLOAT} addrspace(1)* %steps) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %total = getelementptr ${FLOAT}, ${FLOAT} addrspace(1)* %totals, i32 %i
  %slot = getelementptr ${FLOAT}, ${FLOAT} addrspace(1)* %steps, i32 %i
  %step = load ${FLOAT}, ${FLOAT} addrspace(1)* %slot
  %before = atomicrmw ${OP} ${FLOAT} addrspace(1)* %total, ${FLOAT} %step monotonic
  store ${FLOAT} %before, ${FLOAT} addrspace(1)* %slot
  ret void
}
