declare i${BITS} @llvm.${FUNNEL}.i${BITS}(i${BITS}, i${BITS}, i${BITS})

define i${BITS} @spin(i${BITS} %bits, i${BITS} %count) {
  %turned = call i${BITS} @llvm.${FUNNEL}.i${BITS}(i${BITS} %bits, i${BITS} %bits, i${BITS} %count)
  ret i${BITS} %turned
}
