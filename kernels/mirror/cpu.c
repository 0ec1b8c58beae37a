/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mirror/kernels.h"

/* A band of output columns keeps the input rows that a quarter turn reads in the cache. */
enum {
  TURN_BAND = 64
};

CUF_INLINE void
move_pixels (const CufMirrorJob *job, const CufMirrorPart *part, int bytes)
{
  const CufGrid src = part->src, dst = part->dst;
  const uint8_t *corner = cuf_grid_at (&src, cuf_mirror_index (job->flip_x, 0, src.width),
      cuf_mirror_index (job->flip_y, 0, src.height), 0);
  const ptrdiff_t along = job->flip_x ? -bytes : bytes, down = job->flip_y ? -src.pitch : src.pitch;
  const ptrdiff_t x_step = job->transpose ? down : along, y_step = job->transpose ? along : down;
  const int band = job->transpose ? TURN_BAND : dst.width;

  for (int left = 0; left < dst.width; left += band) {
    int right = cuf_min (left + band, dst.width);

    for (int y = 0; y < dst.height; y++) {
      const uint8_t *in = corner + y * y_step;
      uint8_t *out = cuf_grid_row (&dst, y);

      if (!job->transpose && !job->flip_x) {
        memcpy (out, in, (size_t) dst.width * bytes);
        continue;
      }
      for (ptrdiff_t x = left; x < right; x++)
        memcpy (out + x * bytes, in + x * x_step, bytes);
    }
  }
}

static void
move_samples (const CufMirrorJob *job, const CufMirrorPart *part)
{
  /* Copies, which the compiler knows that no store changes. */
  const CufMirrorJob own_job = *job;
  const CufMirrorPart own_part = *part;

  for (int y = 0; y < own_part.dst.height; y++) {
    for (int x = 0; x < own_part.dst.width; x++)
      cuf_mirror_pixel (&own_job, &own_part, x, y);
  }
}

static void
mirror (const void *data, void *scratch)
{
  const CufMirrorJob *job = data;

  for (const CufMirrorPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    switch (part->route) {
      case CUF_MIRROR_PIXELS_1:
        move_pixels (job, part, 1);
        break;
      case CUF_MIRROR_PIXELS_2:
        move_pixels (job, part, 2);
        break;
      case CUF_MIRROR_PIXELS_3:
        move_pixels (job, part, 3);
        break;
      case CUF_MIRROR_PIXELS_4:
        move_pixels (job, part, 4);
        break;
      default:
        move_samples (job, part);
    }
  }
}

const CufCpuKernel cuf_mirror_cpu = { mirror };
