declare i32 @llvm.amdgcn.workitem.id.x()

define internal i8 @shift(i32 %word) noinline {
  %byte = trunc i32 %word to i8
  %count = and i8 %byte, 7
  %shifted = lshr i8 %byte, %count
  ret i8 %shifted
}

define amdgpu_kernel void @run(i32 addrspace(1)* noalias %in, i8 addrspace(1)* noalias %out) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %n
  %x = load i32, i32 addrspace(1)* %from
  %y = call i8 @shift(i32 %x)
  %to = getelementptr i8, i8 addrspace(1)* %out, i32 %n
  store i8 %y, i8 addrspace(1)* %to
  ret void
}
