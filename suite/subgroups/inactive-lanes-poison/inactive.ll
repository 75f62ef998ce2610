declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.set.inactive.i32(i32, i32)

; With nothing to put in the other lanes, the intrinsic becomes a copy, whose source here is no register.
define i32 @seven() noinline {
  %lanes = call i32 @llvm.amdgcn.set.inactive.i32(i32 7, i32 ${INACTIVE})
  ret i32 %lanes
}

define amdgpu_kernel void @add_seven(i32 addrspace(1)* %out) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %seven = call i32 @seven()
  %sum = add i32 %seven, %n
  %mine = getelementptr i32, i32 addrspace(1)* %out, i32 %n
  store i32 %sum, i32 addrspace(1)* %mine
  ret void
}
