target datalayout = "A5"

@source = addrspace(3) global <4 x i32> undef
@target = addrspace(3) global <4 x i32> undef

declare void @llvm.${COPY}.p${TO}i8.p${FROM}i8.i32(i8 addrspace(${TO})*, i8 addrspace(${FROM})*, i32, i1)

define hidden void @transfer(i8 addrspace(${TO})* %to, i8 addrspace(${FROM})* %from, i32 %bytes) noinline {
  call void @llvm.${COPY}.p${TO}i8.p${FROM}i8.i32(i8 addrspace(${TO})* %to, i8 addrspace(${FROM})* %from, i32 %bytes, i1 false)
  ret void
}

; Puts the 16 bytes of %in in each kind of memory, and copies some of them over 16 zeros.
define amdgpu_kernel void @run(<4 x i32> addrspace(1)* %in, <4 x i32> addrspace(1)* %out, i32 %bytes) {
  %stack = alloca <4 x i32>, addrspace(5)
  %generic = addrspacecast <4 x i32> addrspace(1)* %in to <4 x i32>*
  %constant = addrspacecast <4 x i32> addrspace(1)* %in to <4 x i32> addrspace(4)*
  %all = load <4 x i32>, <4 x i32> addrspace(1)* %in
  store <4 x i32> %all, <4 x i32> addrspace(5)* %stack
  store <4 x i32> %all, <4 x i32> addrspace(3)* @source
  store <4 x i32> zeroinitializer, <4 x i32> addrspace(${TO})* ${TARGET}
  %from = bitcast <4 x i32> addrspace(${FROM})* ${SOURCE} to i8 addrspace(${FROM})*
  %to = bitcast <4 x i32> addrspace(${TO})* ${TARGET} to i8 addrspace(${TO})*
  call void @transfer(i8 addrspace(${TO})* %to, i8 addrspace(${FROM})* %from, i32 %bytes)
  %result = load <4 x i32>, <4 x i32> addrspace(${TO})* ${TARGET}
  store <4 x i32> %result, <4 x i32> addrspace(1)* %out
  ret void
}
