declare ${FLOAT} @llvm.${OP}.${T}(${FLOAT}, ${FLOAT})

define ${FLOAT} @extreme(${FLOAT} %a, ${FLOAT} %b) {
  %result = call ${FLOAT} @llvm.${OP}.${T}(${FLOAT} %a, ${FLOAT} %b)
  ret ${FLOAT} %result
}
