define ${TO} @convert(${FROM} %x) {
  %result = ${OP} ${FROM} %x to ${TO}
  ret ${TO} %result
}
