define ${arch == 'gfx900' ? 'amdgpu' : 'ptx'}_kernel void @publish(i32 addrspace(1)* %data, i32 addrspace(1)* %ready, i32 %value) {
  store i32 %value, i32 addrspace(1)* %data
  fence ${ORDER}
  store atomic i32 1, i32 addrspace(1)* %ready monotonic, align 4
  ret void
}
