@first = addrspace(1) global <${FIRST} x i32> zeroinitializer
@second = addrspace(1) global <${EXTRA} x i32> zeroinitializer

; `weak` keeps the compiler from seeing that the callee needs no implicit arguments, which would free registers.
define weak hidden void @consume(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra) noinline {
  store <${FIRST} x i32> %table, <${FIRST} x i32> addrspace(1)* @first
  store <${EXTRA} x i32> %extra, <${EXTRA} x i32> addrspace(1)* @second
  ret void
}

define hidden void @forward(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra) noinline {
  call void @consume(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra)
  ret void
}

define amdgpu_kernel void @run(<${FIRST} x i32> %table, <${EXTRA} x i32> %extra,
                               <${FIRST} x i32> addrspace(1)* %table.out, <${EXTRA} x i32> addrspace(1)* %extra.out) {
  call void @forward(<${FIRST} x i32> ${PASSING} %table, <${EXTRA} x i32> ${PASSING} %extra)
  %table.seen = load <${FIRST} x i32>, <${FIRST} x i32> addrspace(1)* @first
  %extra.seen = load <${EXTRA} x i32>, <${EXTRA} x i32> addrspace(1)* @second
  store <${FIRST} x i32> %table.seen, <${FIRST} x i32> addrspace(1)* %table.out
  store <${EXTRA} x i32> %extra.seen, <${EXTRA} x i32> addrspace(1)* %extra.out
  ret void
}
