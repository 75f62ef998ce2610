%pair = type { i64, i64 }

define i64 @difference(${ARGUMENT}) {
  %pair = ${RECEIVED}
  %first = extractvalue %pair %pair, 0
  %second = extractvalue %pair %pair, 1
  %difference = sub i64 %first, %second
  ret i64 %difference
}

define ${LINKAGE} i64 @apply(ptr %callee, ptr %address) noinline {
  %value = load %pair, ptr %address
  %result = call i64 %callee(${ARGUMENT})
  ret i64 %result
}

define ptx_kernel void @entry(ptr %address, ptr %out) {
  %result = call i64 @apply(ptr @difference, ptr %address)
  store i64 %result, ptr %out
  ret void
}
