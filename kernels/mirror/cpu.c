/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mirror/kernels.h"
#include "kernels/vector.h"

/* A band of output columns keeps the input rows that a quarter turn reads in the cache. */
enum {
  TURN_BAND = 64
};

CUF_INLINE void
reverse_row (const uint8_t *in, int bytes, ptrdiff_t count, uint8_t *restrict out)
{
  /* Three bytes move as one word, whose last the next pixel overwrites. */
  const int moved = bytes == 3 ? 4 : bytes;

  memcpy (out, in + (count - 1) * bytes, bytes);
  for (ptrdiff_t x = 1; x < count - 1; x++)
    memcpy (out + x * bytes, in + (count - 1 - x) * bytes, moved);
  memcpy (out + (count - 1) * bytes, in, bytes);
}

CUF_INLINE void
flip_pixels (const CufMirrorJob *job, const CufMirrorPart *part, int bytes, CufSlice slice)
{
  const CufGrid src = part->src, dst = part->dst;

  CUF_FOR_EACH_IN_SLICE (y, slice, dst.height) {
    const uint8_t *in = cuf_grid_row (&src, cuf_mirror_index (job->flip_y, y, src.height));

    if (job->flip_x)
      reverse_row (in, bytes, dst.width, cuf_grid_row (&dst, y));
    else
      memcpy (cuf_grid_row (&dst, y), in, (size_t) dst.width * bytes);
  }
}

CUF_INLINE void
turn_pixels (const CufMirrorJob *job, const CufMirrorPart *part, int bytes, CufSlice slice)
{
  const CufGrid src = part->src, dst = part->dst;
  const uint8_t *corner = cuf_grid_at (&src, cuf_mirror_index (job->flip_x, 0, src.width),
      cuf_mirror_index (job->flip_y, 0, src.height), 0);
  const ptrdiff_t along = job->flip_x ? -bytes : bytes, down = job->flip_y ? -src.pitch : src.pitch;

  for (int left = 0; left < dst.width; left += TURN_BAND) {
    const int right = cuf_min (left + TURN_BAND, dst.width);

    CUF_FOR_EACH_IN_SLICE (y, slice, dst.height) {
      const uint8_t *in = corner + y * along;
      uint8_t *out = cuf_grid_row (&dst, y);

      /* A band's output rows are too short for the processor to foresee the next. */
      for (ptrdiff_t at = 0; at < (ptrdiff_t) TURN_BAND * bytes; at += 64)
        __builtin_prefetch (out + 4 * dst.pitch + left * bytes + at, 1);
      CUF_UNROLL
      for (ptrdiff_t x = left; x < right; x++)
        memcpy (out + x * bytes, in + x * down, bytes);
    }
  }
}

CUF_INLINE void
move_pixels (const CufMirrorJob *job, const CufMirrorPart *part, int bytes, CufSlice slice)
{
  if (job->transpose)
    turn_pixels (job, part, bytes, slice);
  else
    flip_pixels (job, part, bytes, slice);
}

static void
move_samples (const CufMirrorJob *job, const CufMirrorPart *part, CufSlice slice)
{
  /* Copies, which the compiler knows that no store changes. */
  const CufMirrorJob own_job = *job;
  const CufMirrorPart own_part = *part;

  CUF_FOR_EACH_IN_SLICE (y, slice, own_part.dst.height) {
    for (int x = 0; x < own_part.dst.width; x++)
      cuf_mirror_pixel (&own_job, &own_part, x, y);
  }
}

static void
mirror (const void *data, void *scratch, CufSlice slice)
{
  const CufMirrorJob *job = data;

  for (const CufMirrorPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    switch (part->route) {
      case CUF_MIRROR_PIXELS_1:
        move_pixels (job, part, 1, slice);
        break;
      case CUF_MIRROR_PIXELS_2:
        move_pixels (job, part, 2, slice);
        break;
      case CUF_MIRROR_PIXELS_3:
        move_pixels (job, part, 3, slice);
        break;
      case CUF_MIRROR_PIXELS_4:
        move_pixels (job, part, 4, slice);
        break;
      case CUF_MIRROR_PIXELS_8:
        move_pixels (job, part, 8, slice);
        break;
      default:
        move_samples (job, part, slice);
    }
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_mirror_cpu, mirror, .is_sliced = true);
