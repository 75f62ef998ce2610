declare { ${spell(T)}, i32 } @llvm.frexp.${T}.i32(${spell(T)})

define { ${spell(T)}, i32 } @split(${spell(T)} %x) {
  %parts = call { ${spell(T)}, i32 } @llvm.frexp.${T}.i32(${spell(T)} %x)
  ret { ${spell(T)}, i32 } %parts
}
