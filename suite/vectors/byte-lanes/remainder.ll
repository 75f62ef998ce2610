define void @rest(<${N} x i8>* %left, <${N} x i8>* %right) {
  %a = load <${N} x i8>, <${N} x i8>* %left, align 4
  %b = load <${N} x i8>, <${N} x i8>* %right, align 4
  %rest = ${OP} <${N} x i8> %a, %b
  store <${N} x i8> %rest, <${N} x i8>* %left, align 4
  ret void
}
