; One arm of a switch is a loop that only kills; the other two paint.
define amdgpu_ps void @in_switch(i32 %arm) {
start:
  switch i32 %arm, label %paint [
    i32 1, label %drop
    i32 2, label %tint
  ]

drop:
  call void @llvm.amdgcn.kill(i1 false)
  br label %drop

tint:
  %shade = sitofp i32 %arm to float
  br label %paint

paint:
  %green = phi float [ 0.0, %start ], [ %shade, %tint ]
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 1.0, float %green, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}

declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
