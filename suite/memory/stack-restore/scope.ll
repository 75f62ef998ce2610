target datalayout = "${SPACE == 5 ? 'A5' : ''}"

declare ptr addrspace(${SPACE}) @llvm.stacksave.p${SPACE}()
declare void @llvm.stackrestore.p${SPACE}(ptr addrspace(${SPACE}))

define hidden i32 @work(i32 %x) noinline {
  %slot = alloca i32, addrspace(${SPACE})
  store volatile i32 %x, ptr addrspace(${SPACE}) %slot
  %same = load volatile i32, ptr addrspace(${SPACE}) %slot
  %next = add i32 %same, 1
  ret i32 %next
}

; What clang puts around a block that holds a variable-length array, or an inlined call that has one.
; If the stack pointer comes back wrong, the second call's frame is out of bounds or on top of %kept.
define hidden i32 @scope(i32 %x) noinline {
  %kept = alloca i32, addrspace(${SPACE})
  store volatile i32 1000, ptr addrspace(${SPACE}) %kept
  %mark = call ptr addrspace(${SPACE}) @llvm.stacksave.p${SPACE}()
  %inside = call i32 @work(i32 %x)
  call void @llvm.stackrestore.p${SPACE}(ptr addrspace(${SPACE}) %mark)
  %outside = call i32 @work(i32 %inside)
  %still = load volatile i32, ptr addrspace(${SPACE}) %kept
  %sum = add i32 %outside, %still
  ret i32 %sum
}

define ${SPACE == 5 ? 'amdgpu' : 'ptx'}_kernel void @run(ptr addrspace(1) %out) {
  %sum = call i32 @scope(i32 40)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
