/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the conversion kernels compute, a sample at a time. The CPU backend gets the same bytes from
 * the resize, so this runs only where a simulated GPU stands in for a real one. */
#include "kernels/convert/kernels.h"

static float
input_sum (const CufConvertJob *job, int index, int slot, int x, int y)
{
  const CufInputWeights *input = &job->inputs[index];
  const CufInputShape shape = cuf_input_shape (job->shape, index);
  const CufResizeOutput from = cuf_slot_place (job->resize.src, job->in_skew, slot);
  const int output = x % shape.outputs, phase = y % CUF_CONVERT_PERIOD,
            left = x / shape.outputs * shape.inputs + 2 * cuf_window_start (shape, output);
  const bool is_end =
      shape.has_halo && (x == 0 || x == (job->last_whole_cell + 1) * shape.outputs - 1);
  const uint32_t *words = is_end ? input->ends[x > 0] : input->across[output];
  uint32_t whole = 0, further = 0;

  for (int i = 0; i < 2 * cuf_window_pairs (shape); i++) {
    const uint32_t weights = words[i / 2] >> 8 * (i % 2) & 0x00ff00ff;

    for (int tap = 0; weights && tap < input->taps[phase]; tap++) {
      const uint32_t term = input->down[phase][tap] *
          cuf_convert_input (
              job, true, from.grid, left + i, cuf_input_top (input, y) + tap, from.channel);

      whole += term * (uint16_t) weights;
      further += term * (weights >> 16);
    }
  }
  return is_end ? cuf_end_sum (input, whole, further) : (float) whole;
}

static void
convert_slot (const CufConvertJob *job, int slot)
{
  const CufResizeOutput to = cuf_slot_place (job->resize.dst, job->out_skew, slot);
  const CufGrid *dst = &job->resize.dst[to.grid];
  const int part = job->shape.to_subsampled && slot > 0;
  const CufRect inside = job->rims[part].inside;

  for (int y = inside.y; y < inside.y + inside.height; y++) {
    for (int x = inside.x; x < inside.x + inside.width; x++) {
      float sum = job->offsets[slot] + cuf_resize_dither (job->resize.dithers, x, y);

      for (int i = 0; i < CUF_MAX_CHANNELS; i++) {
        if (job->gains[slot][i] != 0)
          sum = fmaf (job->gains[slot][i],
              input_sum (job, part || (job->shape.from_subsampled && i > 0), i, x, y), sum);
      }
      cuf_store_sample (cuf_grid_at (dst, x, y, to.channel), dst->sample_bytes,
          cuf_resize_mixed_sample (job->resize.out_bits, sum));
    }
  }
}

static void
convert (const void *data, void *scratch, CufSlice slice)
{
  const CufConvertJob *job = data;

  for (int part = 0; part < job->resize.n_parts; part++) {
    for (int i = 0; i < cuf_rim_size (&job->rims[part]); i++)
      cuf_convert_rim_sample (job, true, part, i, 0, 1);
  }
  for (int slot = 0; slot < cuf_max (job->resize.dst[0].channels, 3); slot++)
    convert_slot (job, slot);
}

const CufCpuKernel cuf_convert_cpu = { convert };
