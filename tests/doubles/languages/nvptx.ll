target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @scale(i8 %by, ptr addrspace(1) %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %old = load i32, ptr addrspace(1) %at
  %wide = sext i8 %by to i32
  %new = mul i32 %old, %wide
  store i32 %new, ptr addrspace(1) %at
  ret void
}
