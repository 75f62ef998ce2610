// The clip coordinates of a place in the picture, which is WIDTH by HEIGHT pixels.
vec4 place(vec2 at) { return vec4(2 * at / vec2(WIDTH, HEIGHT) - 1, 0.5, 1); }

vec4 centre(uint x, uint y) { return place(vec2(x, y) + 0.5); }

// A corner of a triangle that covers the centre of one pixel, and of no other.
vec4 corner(uint x, uint y, uint k) { return place(vec2(x, y) + vec2(k == 1 ? 1.375 : 0.125, k == 2 ? 1.375 : 0.125)); }
