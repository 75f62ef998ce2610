@shared = addrspace(3) global i32 undef

define i32 @update(i32 addrspace(${SPACE})* %counter, i32 %step) noinline {
  %before = atomicrmw ${OP} i32 addrspace(${SPACE})* %counter, i32 %step monotonic
  ret i32 %before
}

; Updates a copy of the first word, writes it back, and puts the old value in the second word.
define ptx_kernel void @count(i32 addrspace(1)* %words, i32 %step) {
  %stack = alloca i32
  %local = addrspacecast i32* %stack to i32 addrspace(5)*
  %first = load i32, i32 addrspace(1)* %words
  store i32 %first, i32 addrspace(${SPACE})* ${COUNTER}
  %before = call i32 @update(i32 addrspace(${SPACE})* ${COUNTER}, i32 %step)
  %after = load i32, i32 addrspace(${SPACE})* ${COUNTER}
  store i32 %after, i32 addrspace(1)* %words
  %second = getelementptr i32, i32 addrspace(1)* %words, i32 1
  store i32 %before, i32 addrspace(1)* %second
  ret void
}
