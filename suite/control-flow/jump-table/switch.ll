declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @dispatch(i32 addrspace(1)* %all) {
entry:
  %choice = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %out = getelementptr i32, i32 addrspace(1)* %all, i32 %choice
  switch i32 %choice, label %done [
    i32 0, label %north
    i32 1, label %east
    i32 2, label %south
    i32 3, label %west
  ]

north:
  store volatile i32 17, i32 addrspace(1)* %out
  br label %done

east:
  store volatile i32 5, i32 addrspace(1)* %out
  br label %done

south:
  store volatile i32 92, i32 addrspace(1)* %out
  br label %done

west:
  store volatile i32 33, i32 addrspace(1)* %out
  br label %done

done:
  ret void
}
