%pair = type { i64, i64 }

define ${LINKAGE} void @apply(ptr %callee, ptr %address) noinline {
  %value = load %pair, ptr %address
  call void %callee(${ARGUMENT})
  ret void
}

define void @entry(ptr %callee, ptr %address) {
  call void @apply(ptr %callee, ptr %address)
  ret void
}
