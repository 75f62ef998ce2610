define ${arch == 'gfx900' ? 'amdgpu' : 'ptx'}_kernel void @combine(${T} addrspace(1)* %left, ${T} addrspace(1)* %right) {
  %a = load ${T}, ${T} addrspace(1)* %left
  %b = load ${T}, ${T} addrspace(1)* %right
  %result = ${OP} ${T} %a, %b
  store ${T} %result, ${T} addrspace(1)* %left
  ret void
}
