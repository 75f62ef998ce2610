declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @pick(<${N} x i32> addrspace(1)* %table, i32 addrspace(1)* %places, i32 addrspace(1)* %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, i32 addrspace(1)* %places, i32 %i
  %at = load i32, i32 addrspace(1)* %place
  %words = load ${ACCESS} <${N} x i32>, <${N} x i32> addrspace(1)* %table, align 4
  %word = extractelement <${N} x i32> %words, i32 %at
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %i
  store i32 %word, i32 addrspace(1)* %to
  ret void
}
