declare ${FLOAT} @llvm.sqrt.${T}(${FLOAT})

define ${FLOAT} @root(${FLOAT} %x) {
  %root = call ${FLAGS} ${FLOAT} @llvm.sqrt.${T}(${FLOAT} %x)
  ret ${FLOAT} %root
}
