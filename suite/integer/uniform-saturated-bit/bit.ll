declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.uadd.sat.i32(i32, i32)

define amdgpu_kernel void @run(i32 addrspace(1)* noalias %in, i32 addrspace(1)* noalias %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %local = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, 32
  %n = add i32 %start, %local
  %sum = call i32 @llvm.uadd.sat.i32(i32 255, i32 %group)
  %low = and i32 %sum, 1
  %odd = icmp ne i32 %low, 0
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %n
  %x = load i32, i32 addrspace(1)* %from
  %y = select i1 %odd, i32 0, i32 %x
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %n
  store i32 %y, i32 addrspace(1)* %to
  ret void
}
