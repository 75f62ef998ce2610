define void @narrow(${FROM} %x, ${TO} addrspace(1)* %out) {
  %short = fptrunc ${FROM} %x to ${TO}
  store ${TO} %short, ${TO} addrspace(1)* %out, align 2
  ret void
}
