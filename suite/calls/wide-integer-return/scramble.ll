define i${BITS} @scramble(i${BITS}* %left, i${BITS}* %right) {
  %a = load i${BITS}, i${BITS}* %left, align 8
  %b = load i${BITS}, i${BITS}* %right, align 8
  %mixed = xor i${BITS} %a, %b
  ret i${BITS} %mixed
}
