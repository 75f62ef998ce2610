declare hidden ${T} @transform(${T})

define ${T} @forward(${T} %value) {
  %result = call ${T} @transform(${T} %value)
  ret ${T} %result
}
