#extension GL_EXT_scalar_block_layout : require

struct Pair { vec2 two; float one; };
struct Nest { float lead; Pair pair; };
