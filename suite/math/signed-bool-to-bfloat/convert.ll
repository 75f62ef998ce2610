define bfloat @from_comparison(i32 %a, i32 %b) {
  %less = icmp ult i32 %a, %b
  %value = ${OP} i1 %less to bfloat
  ret bfloat %value
}
