define i32 @combine(i32 %a, i32 %b, i32 %limit) {
  %a.over = icmp sgt i32 %a, %limit
  %b.over = icmp sgt i32 %b, %limit
  %both = ${OP} i1 %a.over, %b.over
  %result = select i1 %both, i32 %a, i32 %limit
  ret i32 %result
}
