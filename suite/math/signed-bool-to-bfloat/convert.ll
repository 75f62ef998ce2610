define bfloat @from_low_bit(i32 %n) {
  %odd = trunc i32 %n to i1
  %value = ${OP} i1 %odd to bfloat
  ret bfloat %value
}
