declare hidden void @consume(<${FIRST} x i32> ${PASSING}, <${EXTRA} x i32> ${PASSING})

define void @forward(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra) {
  call void @consume(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra)
  ret void
}
