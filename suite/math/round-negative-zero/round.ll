declare ${FLOAT} @llvm.round.${T}(${FLOAT})

define ${FLOAT} @nearest(${FLOAT} %x) {
  %whole = call ${FLOAT} @llvm.round.${T}(${FLOAT} %x)
  ret ${FLOAT} %whole
}
