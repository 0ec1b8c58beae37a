/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/denoise/kernels.h"
#include "kernels/vector.h"

enum {
  REACH = CUF_DENOISE_REACH,
  HALO = 2 * REACH
};

static void
measure_noise (const void *data, void *scratch, CufSlice slice)
{
  const CufDenoiseJob *job = data;

  for (int c = 0; c < cuf_min (job->n_parts, CUF_ALPHA); c++) {
    for (int i = 0; i < CUF_NOISE_SQUARES; i++) {
      CufNoiseSquare square;

      for (int sample = 0; sample < CUF_NOISE_AREA; sample++)
        cuf_read_square (job, c, i, sample, &square);
      job->noise[c].squares[i] = cuf_measure_square (&square);
    }
  }
}

static void
settle_noise (const void *data, void *scratch, CufSlice slice)
{
  const CufDenoiseJob *job = data;

  for (int c = 0; c < cuf_min (job->n_parts, CUF_ALPHA); c++) {
    CufFrameEnergy found = { 0 };
    const CufSquareEnergy *squares = job->noise[c].squares;
    CufSquareKeys keys[CUF_NOISE_SQUARES];
    int count = 0;

    for (int i = 0; i < CUF_NOISE_SQUARES; i++) {
      keys[i] = cuf_square_keys (squares[i], i);
      count += squares[i].detail > 0;
    }
    for (int i = 0; i < CUF_NOISE_SQUARES; i++)
      cuf_rank_square (keys, count, i, squares[i], &found);
    cuf_settle_noise (job, found, &job->noise[c]);
  }
}

const CufCpuKernel cuf_measure_noise_cpu = { measure_noise };
CUF_DEFINE_VECTOR_KERNEL (cuf_settle_noise_cpu, settle_noise, .is_sliced = false);

CUF_INLINE void
compare_tile (
    const CufDenoiseJob *job, int bytes, int component, int left, int top, CufDenoiseTile *tile)
{
  const CufDenoisePart *part = &job->parts[component];

  for (int row = 0; row < CUF_DENOISE_ROWS; row++) {
    const int y = cuf_clamp (top + row, 0, part->height - 1);

    for (int i = 0; i < CUF_DENOISE_PITCH; i++) {
      const int x = cuf_clamp (left + i, 0, part->width - 1);

      cuf_denoise_compare (tile, row, i, cuf_sample_code (&job->in, bytes, component, x, y),
          part->before[y * part->width + x]);
    }
  }
}

CUF_INLINE void
denoise_tile (const CufDenoiseJob *job, int bytes, int component, int left, int top)
{
  const CufDenoisePart *part = &job->parts[component];
  const CufDenoiseLevel level = cuf_denoise_level (job, component);
  const CufComponent out = job->out.components[component];
  const int width = cuf_min (CUF_DENOISE_WIDTH, part->width - left - HALO),
            height = cuf_min (CUF_DENOISE_HEIGHT, part->height - top - HALO);
  CufDenoiseTile tile;

  compare_tile (job, bytes, component, left, top, &tile);
  for (int row = 0; row < CUF_DENOISE_ROWS; row++) {
    for (int i = REACH; i < CUF_DENOISE_PITCH - REACH; i++)
      cuf_denoise_sum (&tile, row, i);
  }
  for (int row = REACH; row < CUF_DENOISE_ROWS - REACH; row++) {
    for (int i = REACH; i < CUF_DENOISE_PITCH - REACH; i++)
      cuf_denoise_weigh (&tile, level, row, i);
  }
  for (int row = HALO; row < HALO + height; row++) {
    const ptrdiff_t y = top + row, x = left + HALO;
    int codes[CUF_DENOISE_WIDTH];

    for (int i = 0; i < CUF_DENOISE_WIDTH; i++)
      codes[i] = cuf_round_code (
                     cuf_denoise_smooth (&tile, level, row, HALO + i), cuf_bits_max (job->out.bits))
          << job->out.bits.shift;
    memcpy (
        &part->after[y * part->width + x], &tile.memories[row][HALO], width * sizeof *part->after);
    for (int i = 0; i < width; i++)
      cuf_store_sample (out.data + y * out.pitch + (x + i) * out.step, bytes, codes[i]);
  }
}

static void
denoise (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufDenoiseJob job = *(const CufDenoiseJob *) data;

  for (int c = 0; c < job.n_parts; c++) {
    const CufTiling *tiling = &job.parts[c].tiling;

    CUF_FOR_EACH_IN_SLICE (index, slice, tiling->end_block - tiling->first_block) {
      const int left = index % tiling->columns * CUF_DENOISE_WIDTH - HALO,
                top = index / tiling->columns * CUF_DENOISE_HEIGHT - HALO;

      if (job.in.sample_bytes == 1)
        denoise_tile (&job, 1, c, left, top);
      else
        denoise_tile (&job, 2, c, left, top);
    }
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_denoise_cpu, denoise, .is_sliced = true);
