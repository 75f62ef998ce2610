declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @run(i16 addrspace(1)* noalias %in, i64 addrspace(1)* noalias %out) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i16, i16 addrspace(1)* %in, i32 0
  %x = load i16, i16 addrspace(1)* %from
  %y = sext i16 %x to i64
  %is_zero = icmp eq i16 %x, 0
  br i1 %is_zero, label %zero, label %done

zero:
  store volatile i64 0, i64 addrspace(1)* %out
  br label %done

done:
  %to = getelementptr i64, i64 addrspace(1)* %out, i32 %n
  store i64 %y, i64 addrspace(1)* %to
  ret void
}
