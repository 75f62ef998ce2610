define i32 @apply(i32 (i32)* %callee, i32 %x) {
  %result = ${TAIL} call i32 %callee(i32 %x)
  ret i32 %result
}
