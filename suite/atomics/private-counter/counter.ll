target datalayout = "A5"

declare i32 @llvm.amdgcn.workitem.id.x()

; Each thread passes @update a counter of its own that holds its total, and replaces its step by the old total.
define amdgpu_kernel void @count(${T} addrspace(1)* %totals, ${T} addrspace(1)* %steps) {
  %stack = alloca ${T}, addrspace(5)
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %total = getelementptr ${T}, ${T} addrspace(1)* %totals, i32 %n
  %operand = getelementptr ${T}, ${T} addrspace(1)* %steps, i32 %n
  %first = load ${T}, ${T} addrspace(1)* %total
  %step = load ${T}, ${T} addrspace(1)* %operand
  store ${T} %first, ${T} addrspace(${SPACE})* ${COUNTER}
  %before = call ${T} @update(${T} addrspace(${SPACE})* ${COUNTER}, ${T} %step)
  %after = load ${T}, ${T} addrspace(${SPACE})* ${COUNTER}
  store ${T} %after, ${T} addrspace(1)* %total
  store ${T} %before, ${T} addrspace(1)* %operand
  ret void
}
