declare ${spell(T)} @llvm.ldexp.${T}.i32(${spell(T)}, i32)

define ${spell(T)} @scale(${spell(T)} %x, i32 %power) {
  %result = call ${spell(T)} @llvm.ldexp.${T}.i32(${spell(T)} %x, i32 %power)
  ret ${spell(T)} %result
}
