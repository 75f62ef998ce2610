define void @replace(${V} addrspace(1)* %at, ${T} %value, i32 %lane) {
  %old = load ${V}, ${V} addrspace(1)* %at
  %new = insertelement ${V} %old, ${T} %value, i32 %lane
  store ${V} %new, ${V} addrspace(1)* %at
  ret void
}
