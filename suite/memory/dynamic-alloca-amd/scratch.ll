target datalayout = "A5"

declare i32 @llvm.amdgcn.workitem.id.x()

; Marks both ends of two arrays. If they overlap, or one is too short, a mark is lost.
define ${CONVENTION} void @with_scratch(<4 x i32> addrspace(1)* %out, i32 %count) noinline {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %a = alloca i32, i32 ${COUNT}, align ${ALIGN}, addrspace(5)
  %b = alloca i32, i32 ${COUNT}, align ${ALIGN}, addrspace(5)
  %last = sub i32 ${COUNT}, 1
  %a.end = getelementptr i32, i32 addrspace(5)* %a, i32 %last
  %b.end = getelementptr i32, i32 addrspace(5)* %b, i32 %last
  store volatile i32 %n, i32 addrspace(5)* %a
  store volatile i32 101, i32 addrspace(5)* %a.end
  store volatile i32 102, i32 addrspace(5)* %b
  store volatile i32 103, i32 addrspace(5)* %b.end
  %w = load volatile i32, i32 addrspace(5)* %a
  %x = load volatile i32, i32 addrspace(5)* %a.end
  %y = load volatile i32, i32 addrspace(5)* %b
  %z = load volatile i32, i32 addrspace(5)* %b.end
  %one = insertelement <4 x i32> undef, i32 %w, i32 0
  %two = insertelement <4 x i32> %one, i32 %x, i32 1
  %three = insertelement <4 x i32> %two, i32 %y, i32 2
  %marks = insertelement <4 x i32> %three, i32 %z, i32 3
  %mine = getelementptr <4 x i32>, <4 x i32> addrspace(1)* %out, i32 %n
  store <4 x i32> %marks, <4 x i32> addrspace(1)* %mine
  ret void
}
