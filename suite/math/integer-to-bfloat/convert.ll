define void @convert(${WHOLE} %whole, ${FLOAT} addrspace(1)* %out) {
  %value = ${OP} ${WHOLE} %whole to ${FLOAT}
  store ${FLOAT} %value, ${FLOAT} addrspace(1)* %out
  ret void
}
