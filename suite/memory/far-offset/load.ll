define i8 @peek(i8 addrspace(1)* %base) {
  %far = getelementptr i8, i8 addrspace(1)* %base, i64 ${OFFSET}
  %byte = load i8, i8 addrspace(1)* %far
  ret i8 %byte
}
