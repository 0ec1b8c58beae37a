/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/deinterlace/kernels.h"
#include "kernels/vector.h"

CUF_INLINE int
code_at (const uint8_t *row, ptrdiff_t offset, int bytes, CufBits bits)
{
  const int sample = cuf_load_sample (row + offset, bytes);

  return bytes == 1 ? sample : cuf_bits_decode (bits, sample);
}

CUF_INLINE void
make_row (const CufDeinterlacePart *part, CufDeinterlaceMethod method, int bytes, CufBits bits,
    int y, CufRowReach reach, uint8_t *restrict out)
{
  const ptrdiff_t row_bytes = part->row_bytes;
  const uint8_t *current[4], *before[5], *after[5], *earlier[2], *later[2];

  CUF_UNROLL
  for (int tap = 0; tap < 5; tap++) {
    before[tap] = cuf_field_row (part, CUF_FIELD_BEFORE, y - 4 + 2 * tap);
    after[tap] = cuf_field_row (part, CUF_FIELD_AFTER, y - 4 + 2 * tap);
    current[tap % 4] = cuf_field_row (part, CUF_FIELD_CURRENT, y - 3 + 2 * (tap % 4));
    earlier[tap % 2] = cuf_field_row (part, CUF_FIELD_EARLIER, y - 1 + 2 * (tap % 2));
    later[tap % 2] = cuf_field_row (part, CUF_FIELD_LATER, y - 1 + 2 * (tap % 2));
  }
  for (ptrdiff_t x = 0; x < row_bytes; x += bytes) {
    CufFieldTaps taps;

    CUF_UNROLL
    for (int tap = 0; tap < 5; tap++) {
      taps.before[tap] = code_at (before[tap], x, bytes, bits);
      taps.after[tap] = code_at (after[tap], x, bytes, bits);
      taps.current[tap % 4] = code_at (current[tap % 4], x, bytes, bits);
      taps.earlier[tap % 2] = code_at (earlier[tap % 2], x, bytes, bits);
      taps.later[tap % 2] = code_at (later[tap % 2], x, bytes, bits);
    }

    const int code = cuf_deinterlace_code (method, bytes == 1, &taps, reach);
    cuf_store_sample (
        out + x, bytes, bytes == 1 ? cuf_clamp (code, 0, 255) : cuf_bits_encode (bits, code));
  }
}

CUF_INLINE void
make_part (const CufDeinterlaceJob *job, const CufDeinterlacePart *part, int bytes, CufSlice slice)
{
  const CufBits bits = job->bits;

  CUF_FOR_EACH_IN_SLICE (y, slice, part->height) {
    const CufRowReach reach = cuf_row_reach (y, part->height), whole = { true, true, true, true };
    uint8_t *out = part->dst + (ptrdiff_t) y * part->pitch;

    if (y % 2 == part->parity)
      memcpy (out, cuf_field_row (part, CUF_FIELD_CURRENT, y), part->row_bytes);
    else if (job->method == CUF_DEINTERLACE_BWDIF && reach.has_four_around)
      make_row (part, CUF_DEINTERLACE_BWDIF, bytes, bits, y, whole, out);
    else if (job->method == CUF_DEINTERLACE_BWDIF)
      make_row (part, CUF_DEINTERLACE_BWDIF, bytes, bits, y, reach, out);
    else if (job->method == CUF_DEINTERLACE_LINEAR)
      make_row (part, CUF_DEINTERLACE_LINEAR, bytes, bits, y, reach, out);
    else if (job->method == CUF_DEINTERLACE_CUBIC)
      make_row (part, CUF_DEINTERLACE_CUBIC, bytes, bits, y, reach, out);
    else
      make_row (part, CUF_DEINTERLACE_WEAVE, bytes, bits, y, reach, out);
  }
}

static void
deinterlace (const void *data, void *scratch, CufSlice slice)
{
  const CufDeinterlaceJob *job = data;

  for (const CufDeinterlacePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (job->bits.depth == 8)
      make_part (job, part, 1, slice);
    else
      make_part (job, part, 2, slice);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_deinterlace_cpu, deinterlace, .is_sliced = true);
