declare hidden ${V} @transform(${V})

define ${V} @forward(${V} %value) {
  %result = call ${V} @transform(${V} %value)
  ret ${V} %result
}
