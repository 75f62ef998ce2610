define void @cast(${SOURCE} addrspace(1)* %in, ${RESULT} addrspace(1)* %out) {
  %pointers = load ${SOURCE}, ${SOURCE} addrspace(1)* %in
  %cast = addrspacecast ${SOURCE} %pointers to ${RESULT}
  store ${RESULT} %cast, ${RESULT} addrspace(1)* %out
  ret void
}
