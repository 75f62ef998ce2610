define void @narrow(<${N} x float> %wide, ptr addrspace(1) %out) {
  %short = fptrunc <${N} x float> %wide to <${N} x bfloat>
  store <${N} x bfloat> %short, ptr addrspace(1) %out, align 2
  ret void
}
