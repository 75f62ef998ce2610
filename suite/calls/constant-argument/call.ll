declare hidden void @set_gain(${T})

define void @reset() {
  call void @set_gain(${T} ${VALUE})
  ret void
}
