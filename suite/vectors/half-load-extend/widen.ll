define void @widen_row(<${N} x half> addrspace(3)* %tile, ${spell(T, N)} addrspace(1)* %out) {
  %narrow = load <${N} x half>, <${N} x half> addrspace(3)* %tile, align ${2 * N}
  %wide = fpext <${N} x half> %narrow to ${spell(T, N)}
  store ${spell(T, N)} %wide, ${spell(T, N)} addrspace(1)* %out
  ret void
}
