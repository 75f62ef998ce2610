; %back undoes the offset, so the byte is in the buffer. The compiler cannot know that.
define hidden i8 @peek(i8 addrspace(1)* %base) noinline {
  %far = getelementptr i8, i8 addrspace(1)* %base, i64 ${OFFSET}
  %byte = load i8, i8 addrspace(1)* %far
  ret i8 %byte
}

define ptx_kernel void @fetch(i8 addrspace(1)* %in, i64 %back, i8 addrspace(1)* %out) {
  %base = getelementptr i8, i8 addrspace(1)* %in, i64 %back
  %byte = call i8 @peek(i8 addrspace(1)* %base)
  store i8 %byte, i8 addrspace(1)* %out
  ret void
}
