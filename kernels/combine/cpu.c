/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/combine/kernels.h"
#include "kernels/shared/alpha.h"
#include "kernels/vector.h"

/* The part is a copy, which the compiler knows that no store changes. */
CUF_INLINE void
combine_rows (
    CufCombineOperation operation, int bytes, CufCombinePart part, CufBits bits, CufSlice slice)
{
  const ptrdiff_t count = (ptrdiff_t) part.dst.width * part.dst.channels;

  CUF_FOR_EACH_IN_SLICE (y, slice, part.dst.height) {
    const uint8_t *a = cuf_grid_row (&part.a, y), *b = cuf_grid_row (&part.b, y);
    uint8_t *restrict out = cuf_grid_row (&part.dst, y);

    for (ptrdiff_t i = 0; i < count; i++)
      cuf_store_sample (out + i * bytes, bytes,
          cuf_combine_samples (operation, &part.how, bytes, bits,
              cuf_load_sample (a + i * bytes, bytes), cuf_load_sample (b + i * bytes, bytes)));
    cuf_keep_bits (out, a, count, part.kept_bits);
  }
}

CUF_INLINE void
combine_part (int bytes, const CufCombinePart *part, CufBits bits, CufSlice slice)
{
  switch (part->how.operation) {
#define CASE(operation) \
  case operation: \
    combine_rows (operation, bytes, *part, bits, slice); \
    break;
    CUF_COMBINE_OPERATIONS (CASE)
  }
}

static void
combine (const void *data, void *scratch, CufSlice slice)
{
  const CufCombineJob *job = data;

  for (const CufCombinePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (part->dst.sample_bytes == 1)
      combine_part (1, part, job->bits, slice);
    else
      combine_part (2, part, job->bits, slice);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_combine_cpu, combine, .is_sliced = true);
