define half @product(float %a, float %b) {
  %wide = fmul float %a, %b
  %short = fptrunc float %wide to half
  ret half %short
}
