define <${N} x i16> @combine(<${N} x i16> %a, <${N} x i16> %b) {
  %result = ${OP} <${N} x i16> %a, %b
  ret <${N} x i16> %result
}
