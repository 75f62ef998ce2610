declare ${FLOAT} @llvm.${OP}.${T}(${FLOAT})

define ${FLOAT} @nearest(${FLOAT} %x) {
  %whole = call ${FLOAT} @llvm.${OP}.${T}(${FLOAT} %x)
  ret ${FLOAT} %whole
}
