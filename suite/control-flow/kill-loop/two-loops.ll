; Pixels outside a band enter one of two loops that kill them: the first outright, the second by a condition that never holds.
define amdgpu_ps void @two_loops(float inreg %low, float inreg %high, float %x) {
start:
  %below = fcmp olt float %x, %low
  br i1 %below, label %drop_below, label %test_above

drop_below:
  call void @llvm.amdgcn.kill(i1 false)
  br label %drop_below

test_above:
  %above = fcmp ogt float %x, %high
  br i1 %above, label %drop_above, label %paint

drop_above:
  %lives = fcmp olt float %x, %low
  call void @llvm.amdgcn.kill(i1 %lives)
  br label %drop_above

paint:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 1.0, float 0.0, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}

declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
