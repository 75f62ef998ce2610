define amdgpu_kernel void @is_unset(i32 addrspace(1)* %flag, i32 %address) {
  %slot = inttoptr i32 %address to float addrspace(${SPACE})*
  %unset = icmp eq float addrspace(${SPACE})* %slot, ${NULL}
  %word = zext i1 %unset to i32
  store i32 %word, i32 addrspace(1)* %flag
  ret void
}
