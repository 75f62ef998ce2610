@target = addrspace(1) global i32 0
@entry = addrspace(1) global { ${T}, ${T} } { ${T} ptrtoint (i32 addrspace(1)* @target to ${T}), ${T} 77 }
