define i${BITS} @field(i${BITS} %x) {
  %shifted = ashr i${BITS} %x, ${BITS - KEPT}
  %field = and i${BITS} %shifted, 255
  ret i${BITS} %field
}
