define i64 @divide(${SHORT} %a, ${SHORT} %b) {
  %top = sext ${SHORT} %a to i64
  %bottom = sext ${SHORT} %b to i64
  %quotient = sdiv i64 %top, %bottom
  ret i64 %quotient
}
