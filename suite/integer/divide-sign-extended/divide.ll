define i32 @divide(${SHORT} %a, ${SHORT} %b) {
  %top = sext ${SHORT} %a to i32
  %bottom = sext ${SHORT} %b to i32
  %result = ${OP} i32 %top, %bottom
  ret i32 %result
}
