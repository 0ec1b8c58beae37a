/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/math/kernels.h"
#include "kernels/vector.h"

enum {
  PERIOD = 96 /* bytes, which hold whole vectors and whole pixels of any width */
};

/* Many tables of bytes are a ramp between two flat ends: those that add, subtract, invert, clamp or
 * change nothing. Vector code computes those faster than it could look them up. By byte of a row:
 */
typedef struct {
  uint8_t flip[PERIOD], least[PERIOD], most[PERIOD], offset[PERIOD];
} Ramps;

CUF_INLINE int
code_at (const uint8_t *at, int sample_bytes, CufBits bits)
{
  return sample_bytes == 1 ? *at : cuf_bits_decode (bits, cuf_load_sample (at, 2));
}

static void
find_range (const void *data, void *scratch, CufSlice slice)
{
  const CufMathJob *job = data;
  int least = INT32_MAX, greatest = 0;

  for (const CufMathPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const CufGrid *src = &part->src;

    for (int y = 0; y < src->height; y++) {
      for (int c = 0; c < src->channels; c++) {
        for (int x = 0; x < src->width && part->tables[c] == 0; x++) {
          const int code = code_at (cuf_grid_at (src, x, y, c), src->sample_bytes, job->bits);

          least = cuf_min (least, code);
          greatest = cuf_max (greatest, code);
        }
      }
    }
  }
  *job->range = (CufCodeRange){ ~(uint32_t) least, greatest };
}

static void
write_stretch (const void *data, void *scratch, CufSlice slice)
{
  const CufMathJob *job = data;

  for (int code = 0; code <= cuf_bits_max (job->bits); code++)
    cuf_math_write_stretch (job, code);
}

/* The part is a copy, which the compiler knows that no store changes. */
CUF_INLINE void
look_up_part (
    CufMathPart part, const uint8_t *tables, CufBits bits, ptrdiff_t bytes, CufSlice slice)
{
  const ptrdiff_t step = part.src.step, end = step * part.src.width;

  CUF_FOR_EACH_IN_SLICE (y, slice, part.src.height) {
    for (int c = 0; c < part.src.channels; c++) {
      const uint8_t *table = tables + (part.tables[c] << bits.depth) * bytes,
                    *from = cuf_grid_at (&part.src, 0, y, c);
      uint8_t *to = cuf_grid_at (&part.dst, 0, y, c);

      CUF_UNROLL
      for (ptrdiff_t at = 0; at < end; at += step)
        memcpy (to + at, table + code_at (from + at, (int) bytes, bits) * bytes, bytes);
    }
  }
}

CUF_INLINE uint8_t
on_ramp (const Ramps *ramps, int place, uint8_t code)
{
  const uint8_t flipped = code ^ ramps->flip[place],
                raised = flipped > ramps->least[place] ? flipped : ramps->least[place];

  return (
      uint8_t) ((raised < ramps->most[place] ? raised : ramps->most[place]) + ramps->offset[place]);
}

/* False if a table is no ramp. */
static bool
find_ramps (const CufMathPart *part, const uint8_t *tables, Ramps *ramps)
{
  for (int c = 0; c < part->src.channels; c++) {
    const uint8_t *table = tables + (part->tables[c] << 8);
    const uint8_t flip = table[0] > table[UINT8_MAX] ? UINT8_MAX : 0, first = table[flip],
                  last = table[UINT8_MAX ^ flip];
    int least = 0;

    while (least < UINT8_MAX && table[(least + 1) ^ flip] == first)
      least++;
    for (int place = c; place < PERIOD; place += part->src.channels) {
      ramps->flip[place] = flip;
      ramps->least[place] = (uint8_t) least;
      ramps->most[place] = (uint8_t) (least + last - first);
      ramps->offset[place] = (uint8_t) (first - least);
    }
    for (int code = 0; code <= UINT8_MAX; code++) {
      if (on_ramp (ramps, c, (uint8_t) code) != table[code])
        return false;
    }
  }
  return true;
}

static void
follow_ramps (const CufMathPart *part, Ramps ramps, CufSlice slice)
{
  const int bytes = cuf_grid_row_bytes (&part->src);

  CUF_FOR_EACH_IN_SLICE (y, slice, part->src.height) {
    const uint8_t *from = cuf_grid_row (&part->src, y);
    uint8_t *restrict to = cuf_grid_row (&part->dst, y);
    int at = 0;

    for (; at + PERIOD <= bytes; at += PERIOD) {
      for (int i = 0; i < PERIOD; i++)
        to[at + i] = on_ramp (&ramps, i, from[at + i]);
    }
    for (int i = 0; at + i < bytes; i++)
      to[at + i] = on_ramp (&ramps, i, from[at + i]);
  }
}

static void
look_up (const void *data, void *scratch, CufSlice slice)
{
  const CufMathJob *job = data;

  for (const CufMathPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    Ramps ramps;

    if (part->src.sample_bytes == 1 && find_ramps (part, job->tables, &ramps))
      follow_ramps (part, ramps, slice);
    else if (part->src.sample_bytes == 1)
      look_up_part (*part, job->tables, job->bits, 1, slice);
    else
      look_up_part (*part, job->tables, job->bits, 2, slice);
  }
}

const CufCpuKernel cuf_range_cpu = { find_range }, cuf_stretch_cpu = { write_stretch };
CUF_DEFINE_VECTOR_KERNEL (cuf_look_up_cpu, look_up, .is_sliced = true);
