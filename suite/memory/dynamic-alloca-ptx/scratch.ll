define void @fill(${T}* %array, ${LENGTH} %count, ${T} %value) noinline {
entry:
  br label %loop

loop:
  %k = phi ${LENGTH} [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ${T}, ${T}* %array, ${LENGTH} %k
  store ${T} %value, ${T}* %slot
  %next = add ${LENGTH} %k, 1
  %more = icmp ult ${LENGTH} %next, %count
  br i1 %more, label %loop, label %done

done:
  ret void
}

; Fills two arrays, and reads an element of each.
define void @with_scratch(${T} addrspace(1)* %out, ${LENGTH} %count, ${T} %x, ${T} %y) noinline {
  %a = alloca ${T}, ${LENGTH} ${COUNT}, align ${ALIGN}
  %b = alloca ${T}, ${LENGTH} ${COUNT}, align ${ALIGN}
  call void @fill(${T}* %a, ${LENGTH} %count, ${T} %x)
  call void @fill(${T}* %b, ${LENGTH} %count, ${T} %y)
  %last = sub ${LENGTH} %count, 1
  %b.end = getelementptr ${T}, ${T}* %b, ${LENGTH} %last
  %from.a = load ${T}, ${T}* %a
  %from.b = load ${T}, ${T}* %b.end
  %second = getelementptr ${T}, ${T} addrspace(1)* %out, i32 1
  store ${T} %from.a, ${T} addrspace(1)* %out
  store ${T} %from.b, ${T} addrspace(1)* %second
  ret void
}

define ptx_kernel void @run(${T} addrspace(1)* %out, ${LENGTH} %count, ${T} %x, ${T} %y) {
  call void @with_scratch(${T} addrspace(1)* %out, ${LENGTH} %count, ${T} %x, ${T} %y)
  ret void
}
