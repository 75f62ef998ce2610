declare hidden i32 @total(i32, ...)

define i32 @three(${T} %a, i64 %b, ${T} %c) {
  %total = call i32 (i32, ...) @total(i32 3, ${T} %a, i64 %b, ${T} %c)
  ret i32 %total
}
