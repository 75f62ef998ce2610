#include "../../include/thread-index.ll"

; Each operand is at the start of 32 bytes, and the result replaces the first.
define ${amd ? 'amdgpu' : 'ptx'}_kernel void @divide([4 x i64] addrspace(1)* %tops, [4 x i64] addrspace(1)* %bottoms) {
  %n = call i32 @thread_index()
  %top.words = getelementptr [4 x i64], [4 x i64] addrspace(1)* %tops, i32 %n
  %bottom.words = getelementptr [4 x i64], [4 x i64] addrspace(1)* %bottoms, i32 %n
  %top = bitcast [4 x i64] addrspace(1)* %top.words to i256 addrspace(1)*
  %bottom = bitcast [4 x i64] addrspace(1)* %bottom.words to i256 addrspace(1)*
  %a.whole = load i256, i256 addrspace(1)* %top
  %b.whole = load i256, i256 addrspace(1)* %bottom
  %a = ${T == 'i256' ? 'bitcast' : 'trunc'} i256 %a.whole to ${T}
  %b = ${T == 'i256' ? 'bitcast' : 'trunc'} i256 %b.whole to ${T}
  %result = ${OP} ${T} %a, %b
  %whole = ${T == 'i256' ? 'bitcast' : 'sext'} ${T} %result to i256
  store i256 %whole, i256 addrspace(1)* %top
  ret void
}
