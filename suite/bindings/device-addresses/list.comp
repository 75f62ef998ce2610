#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 32) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Values { Node nodes; Words totals; uint walk; };

void main() {
  uint i = gl_LocalInvocationIndex;
  if (walk == 0) {
    nodes[i].next = i < 3 ? Node(uvec2(0)) : nodes + i - 3;
    nodes[i].value = 7 * i + 1;
    return;
  }
  uint total = 0, rounds = 0;
  for (Node node = nodes + i; uvec2(node) != uvec2(0) && rounds < 32; node = node.next, rounds++) total += node.value;
  totals.at[i] = total;
}
