define void @mask(<${N} x i8>* %left, <${N} x i8>* %right) {
  %a = load <${N} x i8>, <${N} x i8>* %left, align 4
  %b = load <${N} x i8>, <${N} x i8>* %right, align 4
  %holds = icmp ${ORDER} <${N} x i8> %a, %b
  %mask = sext <${N} x i1> %holds to <${N} x i8>
  store <${N} x i8> %mask, <${N} x i8>* %left, align 4
  ret void
}
