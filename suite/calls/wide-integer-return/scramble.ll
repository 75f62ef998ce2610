define hidden i${BITS} @scramble(i${BITS}* %left, i${BITS}* %right) noinline {
  %a = load i${BITS}, i${BITS}* %left, align 8
  %b = load i${BITS}, i${BITS}* %right, align 8
  %mixed = xor i${BITS} %a, %b
  ret i${BITS} %mixed
}

define ${arch == 'gfx942' ? 'amdgpu' : 'ptx'}_kernel void @run(i${BITS} addrspace(1)* %a, i${BITS} addrspace(1)* %b) {
  %left = addrspacecast i${BITS} addrspace(1)* %a to i${BITS}*
  %right = addrspacecast i${BITS} addrspace(1)* %b to i${BITS}*
  %mixed = call i${BITS} @scramble(i${BITS}* %left, i${BITS}* %right)
  store i${BITS} %mixed, i${BITS} addrspace(1)* %a, align 8
  ret void
}
