#version 450

layout(location = 0) in vec2 centre;
layout(location = 1) in vec2 radius_and_opacity;
layout(location = 2) in vec4 colour;

layout(location = 0) out vec2 offset;
layout(location = 1) flat out vec4 paint;

void main() {
  offset = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2 - 1;
  paint = vec4(colour.rgb, radius_and_opacity.y);
  gl_Position = vec4(centre + offset * radius_and_opacity.x, 0, 1);
}
