#version 450

layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec4 paint;

layout(location = 0) out vec4 colour;

void main() {
  const float fade = max(1 - dot(offset, offset), 0);
  colour = vec4(paint.rgb, 1) * (paint.a * fade * fade);
}
