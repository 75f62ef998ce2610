declare { ${FLOAT}, i32 } @llvm.frexp.${T}.i32(${FLOAT})
declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @split(${FLOAT} addrspace(1)* %values, i32 addrspace(1)* %powers) {
  %i = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  %value = getelementptr ${FLOAT}, ${FLOAT} addrspace(1)* %values, i32 %i
  %power = getelementptr i32, i32 addrspace(1)* %powers, i32 %i
  %x = load ${FLOAT}, ${FLOAT} addrspace(1)* %value
  %parts = call { ${FLOAT}, i32 } @llvm.frexp.${T}.i32(${FLOAT} %x)
  %fraction = extractvalue { ${FLOAT}, i32 } %parts, 0
  %n = extractvalue { ${FLOAT}, i32 } %parts, 1
  store ${FLOAT} %fraction, ${FLOAT} addrspace(1)* %value
  store i32 %n, i32 addrspace(1)* %power
  ret void
}
