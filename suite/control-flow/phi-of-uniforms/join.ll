declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @join(i32 addrspace(1)* %out, i32 %x, i32 %y) {
entry:
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, i32 addrspace(1)* %out, i32 %n
  %low = icmp ult i32 %n, 20
  br i1 %low, label %then, label %done

; The store keeps the branch from becoming a select.
then:
  store volatile i32 0, i32 addrspace(1)* %slot
  br label %done

done:
  %chosen = phi i32 [ %x, %then ], [ %y, %entry ]
  store volatile i32 %chosen, i32 addrspace(1)* %slot
  ret void
}
