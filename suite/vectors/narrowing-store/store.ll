define void @narrow(<${N} x float> %wide, <${N} x ${SHORT}> addrspace(1)* %out) {
  %short = fptrunc <${N} x float> %wide to <${N} x ${SHORT}>
  store <${N} x ${SHORT}> %short, <${N} x ${SHORT}> addrspace(1)* %out, align 2
  ret void
}
