#version 450
layout(binding = 0) uniform sampler2D levels;
layout(location = 0) out vec4 colour;

// Each column of quads steps twice as fast through the texture as the one before it.
void main() {
  vec2 at = gl_FragCoord.xy * ldexp(0.85, int(gl_FragCoord.x) / 2 - 5);
  colour = vec4(texture(levels, at).r, texture(levels, at, 1).r, textureProj(levels, vec3(at, 0.5)).r,
                floor(textureQueryLod(levels, at).y + 0.5));
}
