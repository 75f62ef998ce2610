define ${T} @origin() {
  ret ${T} zeroinitializer
}
