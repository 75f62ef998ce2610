@target = addrspace(1) global i32 0
@entry = addrspace(1) global ${TYPE} ${VALUE}

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @distance(i64 addrspace(1)* %out) {
  %words = bitcast ${TYPE} addrspace(1)* @entry to i64 addrspace(1)*
  %at = getelementptr i64, i64 addrspace(1)* %words, i32 ${WORD}
  %tagged = load volatile i64, i64 addrspace(1)* %at
  %address = ptrtoint i32 addrspace(1)* @target to i64
  %offset = sub i64 %tagged, %address
  store i64 %offset, i64 addrspace(1)* %out
  ret void
}
