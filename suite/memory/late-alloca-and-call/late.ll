target datalayout = "A5"

declare i32 @llvm.amdgcn.workitem.id.x()

define void @scribble() noinline {
  %own = alloca [16 x i32], align 4, addrspace(5)
  store volatile [16 x i32] zeroinitializer, ptr addrspace(5) %own
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out, i32 %wanted) {
entry:
  %early = alloca [8 x i32], align 4, addrspace(5)
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %go = icmp ne i32 %wanted, 0
  br i1 %go, label %then, label %done

then:
  %late = alloca [8 x i32], align 4, addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) ${ARRAY}, i32 %n
  %mark = add i32 %n, 100
  store volatile i32 %mark, ptr addrspace(5) %slot
  call void @scribble()
  %kept = load volatile i32, ptr addrspace(5) %slot
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %n
  store i32 %kept, ptr addrspace(1) %mine
  br label %done

done:
  ret void
}
