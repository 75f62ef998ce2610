declare ${spell(T)} @llvm.canonicalize.${T}(${spell(T)})

define ${spell(T)} @canonical(${spell(T)} %x) {
  %result = call ${spell(T)} @llvm.canonicalize.${T}(${spell(T)} %x)
  ret ${spell(T)} %result
}
