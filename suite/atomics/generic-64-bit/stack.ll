target datalayout = "A5"

#include "update.ll"

; Updates a copy of the first word on the stack, writes it back, and puts the old value in the second word.
define amdgpu_kernel void @count(i64 addrspace(1)* %words, i64 %step) {
  %stack = alloca i64, align 8, addrspace(5)
  %counter = addrspacecast i64 addrspace(5)* %stack to i64*
  %first = load i64, i64 addrspace(1)* %words
  store i64 %first, i64 addrspace(5)* %stack
  %before = call i64 @update(i64* %counter, i64 %step)
  %after = load i64, i64 addrspace(5)* %stack
  store i64 %after, i64 addrspace(1)* %words
  %second = getelementptr i64, i64 addrspace(1)* %words, i32 1
  store i64 %before, i64 addrspace(1)* %second
  ret void
}
