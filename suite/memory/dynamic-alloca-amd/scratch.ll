target datalayout = "A5"

define ${CONVENTION} void @with_scratch(i32 %count, i32 %at) {
  %scratch = alloca i32, i32 ${COUNT}, align ${ALIGN}, addrspace(5)
  %slot = getelementptr i32, i32 addrspace(5)* %scratch, i32 %at
  store volatile i32 %count, i32 addrspace(5)* %slot
  ret void
}
