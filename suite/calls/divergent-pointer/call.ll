declare i32 @llvm.amdgcn.workitem.id.x()

define internal i32 @triple(i32 %x) {
  %result = mul i32 %x, 3
  ret i32 %result
}

define internal i32 @invert(i32 %x) {
  %result = xor i32 %x, -1
  ret i32 %result
}

define hidden i32 @apply(i32 (i32)* %callee, i32 %x) noinline {
  %result = ${TAIL} call i32 %callee(i32 %x)
  ret i32 %result
}

define amdgpu_kernel void @each(i32 addrspace(1)* %words) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, i32 addrspace(1)* %words, i32 %i
  %x = load i32, i32 addrspace(1)* %slot
  %odd = trunc i32 %x to i1
  %callee = select i1 %odd, i32 (i32)* @triple, i32 (i32)* @invert
  %result = call i32 @apply(i32 (i32)* %callee, i32 %x)
  store i32 %result, i32 addrspace(1)* %slot
  ret void
}
