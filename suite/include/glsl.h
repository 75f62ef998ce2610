// Names the sized types; a shader asks the device only for those that it uses. Declares buffers in one line each.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require

#define INPUT(slot, type, name) layout(std430, binding = slot) readonly buffer Block##slot { type name[]; };
#define OUTPUT(slot, type, name) layout(std430, binding = slot) buffer Block##slot { type name[]; };
