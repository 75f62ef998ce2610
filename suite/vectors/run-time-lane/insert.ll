#include "../../include/thread-index.ll"

define hidden void @replace(${V} addrspace(1)* %at, ${T} %value, i32 %lane) noinline {
  %old = load ${V}, ${V} addrspace(1)* %at
  %new = insertelement ${V} %old, ${T} %value, i32 %lane
  store ${V} %new, ${V} addrspace(1)* %at
  ret void
}

; Thread n replaces lane n of its own row. A row has a byte for each i1 lane, so it is packed in place and then unpacked.
define ${amd ? 'amdgpu' : 'ptx'}_kernel void @run(${ROW} addrspace(1)* %rows, ${E} addrspace(1)* %values) {
  %n = call i32 @thread_index()
  %row = getelementptr ${ROW}, ${ROW} addrspace(1)* %rows, i32 %n
  %at = bitcast ${ROW} addrspace(1)* %row to ${V} addrspace(1)*
  %before = load ${ROW}, ${ROW} addrspace(1)* %row
  %old = ${T == 'i1' ? 'trunc' : 'bitcast'} ${ROW} %before to ${V}
  store ${V} %old, ${V} addrspace(1)* %at
  %value.at = getelementptr ${E}, ${E} addrspace(1)* %values, i32 %n
  %element = load ${E}, ${E} addrspace(1)* %value.at
  %value = ${T == 'i1' ? 'trunc' : 'bitcast'} ${E} %element to ${T}
  call void @replace(${V} addrspace(1)* %at, ${T} %value, i32 %n)
  %new = load ${V}, ${V} addrspace(1)* %at
  %after = ${T == 'i1' ? 'zext' : 'bitcast'} ${V} %new to ${ROW}
  store ${ROW} %after, ${ROW} addrspace(1)* %row
  ret void
}
