layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Result { uint result[]; };
layout(std430, binding = 1) readonly buffer Turn { uint turn[]; };
layout(std430, binding = 2) readonly buffer Pick { uint pick[]; };
