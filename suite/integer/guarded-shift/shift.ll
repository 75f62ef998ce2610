define i64 @shift_or_zero(i64 %bits, i64 %count) {
  %guard = icmp ${TEST}
  %shifted = ${OP} i64 %bits, %count
  %result = select i1 %guard, ${CHOICE}
  ret i64 %result
}
