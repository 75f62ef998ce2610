; A kernel for NVIDIA in which each thread passes a table and one IN to @look_up, and stores the word that it returns.
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @each(ptr addrspace(1) %table, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr ${IN}, ptr addrspace(1) %in, i32 %i
  %n = load ${IN}, ptr addrspace(1) %from
  %word = call i32 @look_up(ptr addrspace(1) %table, ${IN} %n)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %word, ptr addrspace(1) %to
  ret void
}
