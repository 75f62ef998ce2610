declare void @llvm.${COPY}.p${TO}i8.p${FROM}i8.i32(i8 addrspace(${TO})*, i8 addrspace(${FROM})*, i32, i1)

define void @transfer(i8 addrspace(${TO})* %to, i8 addrspace(${FROM})* %from, i32 %bytes) {
  call void @llvm.${COPY}.p${TO}i8.p${FROM}i8.i32(i8 addrspace(${TO})* %to, i8 addrspace(${FROM})* %from, i32 %bytes, i1 false)
  ret void
}
