; The case supplies @total. Its result is stored.
define ${amd ? 'amdgpu' : 'ptx'}_kernel void @three(i64 addrspace(1)* %out, ${T} %a, i64 %b, ${T} %c) {
  %total = call i64 (i32, ...) @total(i32 3, ${T} %a, i64 %b, ${T} %c)
  store i64 %total, i64 addrspace(1)* %out
  ret void
}
