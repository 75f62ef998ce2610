declare { ${T}, i1 } @llvm.${OP}.with.overflow.${T}(${T}, ${T})

define ${T} @product_or_zero(${T} %a, ${T} %b) {
  %both = call { ${T}, i1 } @llvm.${OP}.with.overflow.${T}(${T} %a, ${T} %b)
  %product = extractvalue { ${T}, i1 } %both, 0
  %overflow = extractvalue { ${T}, i1 } %both, 1
  %result = select i1 %overflow, ${T} 0, ${T} %product
  ret ${T} %result
}
