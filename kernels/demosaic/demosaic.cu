/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Demosaicing in registers. A thread loads the mosaic around a cell of eight pixels by two, in
 * which each pixel's own colour is a constant. The first blocks make the rim instead, a pixel for
 * each thread. */
#include "kernels/demosaic/kernels.h"
#include "kernels/device/stretch.cuh"

constexpr int CELL = CUF_DEMOSAIC_CELL, REACH = CUF_DEMOSAIC_REACH, LINE = CELL + 2 * REACH;
constexpr int WIDEST_CELL_WORDS = 2 * CELL; /* of RGBA64_LE */

template <int SAMPLE_BYTES>
CUF_INLINE void
load_line (const CufDemosaicJob &job, int x, int y, int32_t (&codes)[LINE])
{
  constexpr int OWN = CELL * SAMPLE_BYTES / 4, SPARE = 4 / SAMPLE_BYTES - REACH;
  const uint8_t *at = cuf_grid_row (&job.src, y) + x * SAMPLE_BYTES;
  const Words<OWN> own = load_aligned<OWN> (at);
  Words<OWN + 2> words;

  words[0] = load_aligned<1> (at - 4)[0];
  words[OWN + 1] = load_aligned<1> (at + sizeof own)[0];
  memcpy (&words[1], &own, sizeof own);
  CUF_UNROLL
  for (int i = 0; i < OWN + 2 && SAMPLE_BYTES == 2; i++)
    words[i] = __byte_perm (
        words[i], 0, job.is_big_endian ? pick (A1, A0, A3, A2) : pick (A0, A1, A2, A3));
  CUF_UNROLL
  for (int i = 0; i < LINE; i++)
    codes[i] = sample_of<SAMPLE_BYTES> (words, i + SPARE);
}

/* `start` is that of the warp's first cell, and `lanes` counts those that have one. */
template <int CHANNELS, int SAMPLE_BYTES, bool REVERSED>
CUF_INLINE void
store_colors (const CufDemosaicJob &job, const CufColor (&colors)[CELL], uint8_t *start, int lanes,
    Stretch<WIDEST_CELL_WORDS> &memory)
{
  auto words = words_of<CELL * CHANNELS * SAMPLE_BYTES / 4, SAMPLE_BYTES> ([&] (int i) {
    const int channel = i % CHANNELS;

    return channel == 3 ? 0xffff : colors[i / CHANNELS].of_slot[REVERSED ? 2 - channel : channel];
  });

  CUF_UNROLL
  for (int i = 0; i < CELL && CHANNELS * SAMPLE_BYTES == 4; i++)
    words[i] = __funnelshift_l (words[i], words[i], 8 * job.has_alpha_first);
  store_stretch (start, words, 0, lanes, memory);
}

template <bool REVERSED>
CUF_INLINE void
store_row (const CufDemosaicJob &job, const CufColor (&colors)[CELL], uint8_t *start, int lanes,
    Stretch<WIDEST_CELL_WORDS> &memory)
{
  if (job.dst.step == 3)
    store_colors<3, 1, REVERSED> (job, colors, start, lanes, memory);
  else if (job.dst.step == 4)
    store_colors<4, 1, REVERSED> (job, colors, start, lanes, memory);
  else
    store_colors<4, 2, REVERSED> (job, colors, start, lanes, memory);
}

template <bool BILINEAR, int SAMPLE_BYTES>
CUF_INLINE void
demosaic (const CufDemosaicJob &job)
{
  __shared__ Stretch<WIDEST_CELL_WORDS> stretches[CUF_DEMOSAIC_WARPS];
  const CufRect &inside = job.rim.inside;

  if (blockIdx.x < job.rim_blocks) {
    const int index = blockIdx.x * CUF_DEMOSAIC_THREADS + threadIdx.x;

    if (index < cuf_rim_size (&job.rim))
      cuf_demosaic_pixel (&job, cuf_rim_place (&job.rim, index));
    return;
  }

  const int2 tile = locate_block (blockIdx.x, job.tiling);
  const int left = inside.x + tile.x * CUF_LANES * CELL,
            top = inside.y + 2 * (tile.y * CUF_DEMOSAIC_WARPS + warp ());
  const int lanes = min ((inside.x + inside.width - left) / CELL, CUF_LANES);
  int32_t codes[2 + 2 * REACH][LINE] = {};

  if (top >= inside.y + inside.height)
    return;
  CUF_UNROLL
  for (int y = BILINEAR; y < 2 + 2 * REACH - BILINEAR; y++)
    load_line<SAMPLE_BYTES> (
        job, left + min (lane (), lanes - 1) * CELL, top + y - REACH, codes[y]);

  CUF_UNROLL
  for (int y = 0; y < 2; y++) {
    const int32_t *const rows[] = { codes[y], codes[y + 1], codes[y + 2], codes[y + 3],
      codes[y + 4] };
    uint8_t *start = cuf_grid_at (&job.dst, left, top + y, 0);
    CufColor colors[CELL];

    CUF_UNROLL
    for (int x = 0; x < CELL; x++)
      colors[x] = cuf_demosaic_color (BILINEAR, cuf_around (rows, REACH + x), x % 2, y);
    /* Packing clamps bytes by itself. */
    if (SAMPLE_BYTES == 2 || job.curves) {
      CUF_UNROLL
      for (int i = 0; i < 3 * CELL; i++)
        colors[i / 3].of_slot[i % 3] =
            cuf_demosaic_sample (&job, i % 3, colors[i / 3].of_slot[i % 3]);
    }
    if (job.is_reversed)
      store_row<true> (job, colors, start, lanes, stretches[warp ()]);
    else
      store_row<false> (job, colors, start, lanes, stretches[warp ()]);
  }
}

CUF_DEFINE_KERNELS (CUF_DEMOSAIC_KERNELS)
