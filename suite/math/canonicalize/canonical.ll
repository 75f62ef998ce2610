#include "../../include/each-value.ll"

declare ${spell(T)} @llvm.canonicalize.${T}(${spell(T)})

; Takes and returns bits. Of a NaN it keeps only the exponent and the quiet bit, since the rest is unspecified.
define hidden ${OUT} @apply(${IN} %bits) {
  %x = bitcast ${IN} %bits to ${spell(T)}
  %result = call ${spell(T)} @llvm.canonicalize.${T}(${spell(T)} %x)
  %all = bitcast ${spell(T)} %result to ${OUT}
  %some = and ${OUT} %all, ${quiet}
  %is.nan = fcmp uno ${spell(T)} %x, %x
  %kept = select i1 %is.nan, ${OUT} %some, ${OUT} %all
  ret ${OUT} %kept
}
