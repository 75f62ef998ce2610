declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @window(i8 addrspace(1)* %in, <${N} x i8> addrspace(1)* %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %skipped = getelementptr i8, i8 addrspace(1)* %in, i32 ${SKIP}
  %rows = bitcast i8 addrspace(1)* %skipped to <${N} x i8> addrspace(1)*
  %from = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %rows, i32 %i
  %row = load <${N} x i8>, <${N} x i8> addrspace(1)* %from, align ${SKIP}
  %to = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %out, i32 %i
  store <${N} x i8> %row, <${N} x i8> addrspace(1)* %to, align ${N}
  ret void
}
