#include "../../include/each-value.ll"

define internal <2 x i32> @apply(<4 x i32> %words) alwaysinline {
  %x = extractelement <4 x i32> %words, i32 0
  %y = extractelement <4 x i32> %words, i32 1
  %z = extractelement <4 x i32> %words, i32 2

  %differ = xor i32 %y, %z
  %z.only = and i32 %differ, %z
  %y.only = xor i32 %differ, %z.only
  %first = xor i32 %y.only, %x

  %changed = xor i32 %z, %x
  %gained = and i32 %z, %changed
  %toggled = xor i32 %y, %gained
  %second = and i32 %toggled, %gained

  %one = insertelement <2 x i32> undef, i32 %first, i32 0
  %both = insertelement <2 x i32> %one, i32 %second, i32 1
  ret <2 x i32> %both
}
