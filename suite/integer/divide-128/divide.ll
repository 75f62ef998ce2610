define void @divide(${T} addrspace(1)* %top, ${T} addrspace(1)* %bottom) {
  %a = load ${T}, ${T} addrspace(1)* %top
  %b = load ${T}, ${T} addrspace(1)* %bottom
  %result = ${OP} ${T} %a, %b
  store ${T} %result, ${T} addrspace(1)* %top
  ret void
}
