define ptx_kernel void @update_parity(${T}* ${ACCESS} %flag, ${WIDE}* noalias %out, ${WIDE} %total) {
  %bit = load ${T}, ${T}* %flag, align 1
  %word = zext ${T} %bit to ${WIDE}
  %sum = add ${WIDE} %word, %total
  %parity = and ${WIDE} %sum, 1
  store ${WIDE} %parity, ${WIDE}* %out
  ret void
}
