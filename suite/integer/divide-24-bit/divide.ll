define ${T} @divide(${T} %a, ${T} %b) {
  %top = and ${T} %a, ${(1 << BITS) - 1}
  %bottom = and ${T} %b, ${(1 << BITS) - 1}
  %result = ${OP} ${T} %top, %bottom
  ret ${T} %result
}
