@target = addrspace(1) global i32 0
@entry = addrspace(1) global { ${T}, ${T} } { ${T} ptrtoint (i32 addrspace(1)* @target to ${T}), ${T} 77 }

; Stores how far the first field is from the address, and then the second field.
define ptx_kernel void @fields(${T} addrspace(1)* %out) {
  %first.at = getelementptr { ${T}, ${T} }, { ${T}, ${T} } addrspace(1)* @entry, i32 0, i32 0
  %second.at = getelementptr { ${T}, ${T} }, { ${T}, ${T} } addrspace(1)* @entry, i32 0, i32 1
  %first = load volatile ${T}, ${T} addrspace(1)* %first.at
  %second = load volatile ${T}, ${T} addrspace(1)* %second.at
  %address = ptrtoint i32 addrspace(1)* @target to ${T}
  %distance = sub ${T} %first, %address
  store ${T} %distance, ${T} addrspace(1)* %out
  %next = getelementptr ${T}, ${T} addrspace(1)* %out, i32 1
  store ${T} %second, ${T} addrspace(1)* %next
  ret void
}
