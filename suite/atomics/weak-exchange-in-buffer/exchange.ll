declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @exchange(ptr addrspace(1) %words, ptr addrspace(1) %truthful) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  ; A raw buffer of 64 bytes: the address, the size, and the 32-bit data format in gfx9's layout.
  %address = ptrtoint ptr addrspace(1) %words to i64
  %wide = zext i64 %address to i128
  %bits = or i128 %wide, u0x00020000000000400000000000000000
  %resource = inttoptr i128 %bits to ptr addrspace(8)
  %buffer = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %word = getelementptr i32, ptr addrspace(7) %buffer, i32 %n
  %pair = cmpxchg ${STRENGTH} ptr addrspace(7) %word, i32 0, i32 9 syncscope("agent") seq_cst seq_cst
  %claimed = extractvalue { i32, i1 } %pair, 1
  %now = load atomic i32, ptr addrspace(7) %word syncscope("agent") seq_cst, align 4
  %changed = icmp eq i32 %now, 9
  %agree = icmp eq i1 %claimed, %changed
  %flag = zext i1 %agree to i32
  %mine = getelementptr i32, ptr addrspace(1) %truthful, i32 %n
  store i32 %flag, ptr addrspace(1) %mine
  ret void
}
