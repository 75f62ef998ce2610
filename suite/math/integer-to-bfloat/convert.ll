declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @convert(${spell(T)} addrspace(1)* %in, ${FLOAT} addrspace(1)* %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr ${spell(T)}, ${spell(T)} addrspace(1)* %in, i32 %i
  %whole = load ${spell(T)}, ${spell(T)} addrspace(1)* %from
  %value = ${is_signed(T) ? 'sitofp' : 'uitofp'} ${spell(T)} %whole to ${FLOAT}
  %to = getelementptr ${FLOAT}, ${FLOAT} addrspace(1)* %out, i32 %i
  store ${FLOAT} %value, ${FLOAT} addrspace(1)* %to
  ret void
}
