define i${2 * BITS} @shift(i${BITS} %x) {
  %shifted = shl nsw i${BITS} %x, ${COUNT}
  %wide = sext i${BITS} %shifted to i${2 * BITS}
  ret i${2 * BITS} %wide
}
