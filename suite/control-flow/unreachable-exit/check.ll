declare void @llvm.nvvm.barrier0()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define weak void @out_of_bounds() noinline {
  ret void
}

define ptx_kernel void @checked(i32 addrspace(1)* %out, i32 %length) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp ult i32 %id, %length
  br i1 %inside, label %work, label %fail

fail:
  call void @out_of_bounds()
  ${END}

work:
  call void @llvm.nvvm.barrier0()
  %slot = getelementptr i32, i32 addrspace(1)* %out, i32 %id
  store i32 %id, i32 addrspace(1)* %slot
  ret void
}
