@tile = internal addrspace(3) global <${N} x half> undef, align ${2 * N}

define void @widen_row(<${N} x half> addrspace(3)* %row, ${spell(T, N)} addrspace(1)* %out) noinline {
  %narrow = load <${N} x half>, <${N} x half> addrspace(3)* %row, align ${2 * N}
  %wide = fpext <${N} x half> %narrow to ${spell(T, N)}
  store ${spell(T, N)} %wide, ${spell(T, N)} addrspace(1)* %out
  ret void
}

define ptx_kernel void @run(<${N} x half> addrspace(1)* %in, ${spell(T, N)} addrspace(1)* %out) {
  %row = load <${N} x half>, <${N} x half> addrspace(1)* %in
  store <${N} x half> %row, <${N} x half> addrspace(3)* @tile
  call void @widen_row(<${N} x half> addrspace(3)* @tile, ${spell(T, N)} addrspace(1)* %out)
  ret void
}
