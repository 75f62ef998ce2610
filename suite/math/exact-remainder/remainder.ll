define ${FLOAT} @rest(${FLOAT} %x, ${FLOAT} %y) {
  %rest = frem ${FLOAT} %x, %y
  ret ${FLOAT} %rest
}
