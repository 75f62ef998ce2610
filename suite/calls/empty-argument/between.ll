define i32 @sum(i32 %a, ${T} %marker, i32 %b) noinline {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @twice(i32 %a) {
  %sum = call i32 @sum(i32 %a, ${T} zeroinitializer, i32 %a)
  ret i32 %sum
}
