declare ${WHOLE} @llvm.${OP}.${WHOLE}.${T}(${spell(T)})

define ${WHOLE} @nearest(${spell(T)} %x) {
  %whole = call ${WHOLE} @llvm.${OP}.${WHOLE}.${T}(${spell(T)} %x)
  ret ${WHOLE} %whole
}
