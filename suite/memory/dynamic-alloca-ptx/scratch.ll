declare void @fill(${T}*, ${LENGTH})

define void @with_scratch(${LENGTH} %count) {
  %scratch = alloca ${T}, ${LENGTH} ${COUNT}, align ${ALIGN}
  call void @fill(${T}* %scratch, ${LENGTH} %count)
  ret void
}
