/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decoding on the CPU: each candidate in the order of its key, against those that were kept. */
#include <stdlib.h>

#include "kernels/decode/kernels.h"

static void
list_candidates (const void *data, void *scratch, CufSlice slice)
{
  const CufDecodeJob *job = data;

  CUF_FOR_EACH_IN_SLICE (slot, slice, job->n_slots) {
    for (int candidate = 0; candidate < job->n_candidates; candidate++) {
      const CufScored scored = cuf_score (&job->params, slot, candidate);
      const uint64_t key = cuf_key_of (job, candidate, scored);

      if (key) {
        job->keys[slot * job->key_room + job->tallies[slot].n_keys++] = key;
        job->classes[slot * job->n_candidates + candidate] = scored.class_number;
      }
    }
  }
}

static int
greatest_first (const void *a, const void *b)
{
  const uint64_t first = *(const uint64_t *) a, second = *(const uint64_t *) b;

  return (first < second) - (first > second);
}

static int
suppress (const CufDecodeJob *job, int slot)
{
  uint64_t *keys = job->keys + slot * job->key_room;
  const uint32_t n_keys = job->tallies[slot].n_keys;
  int count = 0;

  qsort (keys, n_keys, sizeof *keys, greatest_first);
  for (uint32_t i = 0; i < n_keys && count <= job->params.max_count; i++) {
    const CufFound own = cuf_found_of_key (job, slot, keys[i]);
    int tested = 0;

    while (tested < count && !cuf_suppresses (&job->params, &job->found[tested], &own))
      tested++;
    if (tested == count)
      job->found[count++] = own;
  }
  return count;
}

static void
choose (const void *data, void *scratch, CufSlice slice)
{
  const CufDecodeJob *job = data;
  const int width = cuf_row_floats (job->params.n_points);

  for (int slot = 0; slot < job->n_slots; slot++) {
    const int count = suppress (job, slot), n_rows = cuf_min (count, job->params.max_count);
    float *rows = job->rows + (size_t) *job->n_rows * width;

    job->tallies[slot].first_row = *job->n_rows;
    job->tallies[slot].n_found = count;
    *job->n_rows += n_rows;
    for (int i = 0; i < n_rows * width; i++)
      rows[i] = cuf_row_value (&job->params, slot, &job->found[i / width], i % width);
  }
}

static void
write_picture (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufPictureJob job = *(const CufPictureJob *) data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job.out.height) {
    for (int x = 0; x < job.out.width; x++)
      cuf_picture_write (&job, x, y);
  }
}

const CufCpuKernel cuf_decode_score_cpu = { list_candidates, .is_sliced = true },
                   cuf_decode_choose_cpu = { choose },
                   cuf_decode_picture_cpu = { write_picture, .is_sliced = true };
