; The index of a thread within its group, for AMDGCN and PTX. The case says which with `let.amd`.
declare i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()

define internal i32 @thread_index() alwaysinline {
  %n = call i32 @llvm.${amd ? 'amdgcn.workitem.id' : 'nvvm.read.ptx.sreg.tid'}.x()
  ret i32 %n
}
