; A value of type T as an incoming and an outgoing argument, and as an incoming and an outgoing result.
declare hidden ${T} @transform(${T})

define ${T} @forward(${T} %value) {
  %result = call ${T} @transform(${T} %value)
  ret ${T} %result
}
