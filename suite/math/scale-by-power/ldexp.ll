declare ${FLOAT} @llvm.ldexp.${T}.i32(${FLOAT}, i32)
declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @scale(${FLOAT} addrspace(1)* %values, i32 addrspace(1)* %powers) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %value = getelementptr ${FLOAT}, ${FLOAT} addrspace(1)* %values, i32 %i
  %power = getelementptr i32, i32 addrspace(1)* %powers, i32 %i
  %x = load ${FLOAT}, ${FLOAT} addrspace(1)* %value
  %n = load i32, i32 addrspace(1)* %power
  %result = call ${FLOAT} @llvm.ldexp.${T}.i32(${FLOAT} %x, i32 %n)
  store ${FLOAT} %result, ${FLOAT} addrspace(1)* %value
  ret void
}
