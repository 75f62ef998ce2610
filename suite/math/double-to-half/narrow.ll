define void @narrow(${spell(f64, N)} addrspace(1)* %in, ${spell(f16, N)} addrspace(1)* %out) {
  %wide = load ${spell(f64, N)}, ${spell(f64, N)} addrspace(1)* %in
  %short = fptrunc ${spell(f64, N)} %wide to ${spell(f16, N)}
  store ${spell(f16, N)} %short, ${spell(f16, N)} addrspace(1)* %out
  ret void
}
