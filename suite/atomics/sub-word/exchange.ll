define ${T} @exchange(${T} addrspace(1)* %slot, ${T} %old, ${T} %new) {
  %outcome = cmpxchg ${T} addrspace(1)* %slot, ${T} %old, ${T} %new monotonic monotonic
  %before = extractvalue { ${T}, i1 } %outcome, 0
  ret ${T} %before
}
