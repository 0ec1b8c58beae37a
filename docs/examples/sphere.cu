/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A flat view of a 360° equirectangular video. The uniforms yaw, pitch and fov are in degrees. */
float4
pixel (Frame frame, int x, int y)
{
  const float yaw = frame.uniforms.yaw / 180, pitch = frame.uniforms.pitch / 180;
  const float step = 2 * tanf (frame.uniforms.fov * 3.14159265F / 360) / frame.width;
  const float right = (x + 0.5F - frame.width / 2.0F) * step,
              up = (frame.height / 2.0F - y - 0.5F) * step;
  const float ahead = cospif (pitch) - up * sinpif (pitch),
              above = sinpif (pitch) + up * cospif (pitch);
  /* Both in half turns. */
  const float longitude = yaw + atan2f (right, ahead) / 3.14159265F,
              latitude = atan2f (above, hypotf (right, ahead)) / 3.14159265F;
  const float across = longitude / 2 + 0.5F;

  return frame.sample ((across - floorf (across)) * frame.input_width - 0.5F,
      (0.5F - latitude) * frame.input_height - 0.5F);
}
