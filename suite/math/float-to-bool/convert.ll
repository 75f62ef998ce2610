define i32 @truncate(${FLOAT} %x) {
  %whole = ${OP} ${FLOAT} %x to ${WHOLE}
  %word = zext ${WHOLE} %whole to i32
  ret i32 %word
}
