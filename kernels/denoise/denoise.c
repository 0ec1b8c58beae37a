/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/denoise/denoise.h"

#include "kernels/denoise/kernels.h"
#include "kernels/shared/pixels/pixels.h"

CUF_DEFINE_KERNELS (CUF_DENOISE_KERNELS)

enum {
  CUT_CODES = 12 /* at 8 bits */
};

typedef struct {
  CufOp op;
  CufDenoiseJob job;
  CufPicture picture;
  CufBuffer memories[2], noise; /* The first has what the last run left. */
  size_t memory_bytes;
  int blocks;
} Denoise;

static void
plan_parts (Denoise *self, const CufPicture *picture)
{
  const CufFormat *format = cuf_format_unpacked (picture->format);
  CufDenoiseJob *job = &self->job;
  int places[CUF_MAX_CHANNELS];

  cuf_pixels_places (format, places);
  self->blocks = job->n_parts = 0;
  self->memory_bytes = 0;
  for (int c = 0; c < CUF_MAX_CHANNELS && places[c]; c++, job->n_parts++) {
    CufDenoisePart *part = &job->parts[c];

    part->width = cuf_div_up (picture->width, 1 << (cuf_is_chroma (c) && format->sub_x));
    part->height = cuf_div_up (picture->height, 1 << (cuf_is_chroma (c) && format->sub_y));
    part->tiling = cuf_tiling_add (&self->blocks, cuf_div_up (part->width, CUF_DENOISE_WIDTH),
        cuf_div_up (part->height, CUF_DENOISE_HEIGHT));
    self->memory_bytes += sizeof *part->after * part->width * part->height;
  }
}

bool
cuf_denoise_plan (
    CufOp *op, const CufDenoiseParams *params, const CufPicture *picture, CufError *error)
{
  Denoise *self = (Denoise *) op;
  const double unit = 1 << (cuf_picture_data_depth (picture, params->bit_depth) - 8);

  self->job.has_memory &= cuf_picture_equal (&self->picture, picture);
  self->picture = *picture;
  self->job.given_variance = (float) pow (params->sigma * unit, 2);
  self->job.strength = (float) pow (params->strength, 2);
  self->job.cut_variance = (float) pow (CUT_CODES * unit, 2);
  plan_parts (self, picture);
  return cuf_buffer_reserve (&self->memories[0], &op->stream, self->memory_bytes, error) &&
      cuf_buffer_reserve (&self->memories[1], &op->stream, self->memory_bytes, error) &&
      cuf_buffer_reserve (&self->noise, &op->stream, CUF_ALPHA * sizeof (CufNoise), error);
}

void
cuf_denoise_restart (CufOp *op)
{
  ((Denoise *) op)->job.has_memory = false;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Denoise *self = (Denoise *) op;
  CufDenoiseJob *job = &self->job;
  const CufBuffer before = self->memories[0], after = self->memories[1];
  const int colors = cuf_min (job->n_parts, CUF_ALPHA);
  size_t start = 0;

  job->in = cuf_components_of (images->in);
  job->out = cuf_components_of (images->out);
  job->noise = (CufNoise *) self->noise.data;
  for (CufDenoisePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    part->before = (const uint32_t *) before.data + start;
    part->after = (uint32_t *) after.data + start;
    start += (size_t) part->width * part->height;
  }

  const bool ran =
      (job->has_memory || cuf_stream_zero (&op->stream, before.data, self->memory_bytes, error)) &&
      cuf_op_launch (op, KERNEL_measure_noise, job, colors * CUF_NOISE_SQUARES, 0, error) &&
      cuf_op_launch (op, KERNEL_settle_noise, job, colors, 0, error) &&
      cuf_op_launch (op, job->in.sample_bytes == 1 ? KERNEL_denoise_8 : KERNEL_denoise_16, job,
          self->blocks, 0, error);
  self->memories[0] = after;
  self->memories[1] = before;
  job->has_memory = ran;
  return ran;
}

static void
clear (CufOp *op)
{
  Denoise *self = (Denoise *) op;

  cuf_buffer_clear (&self->memories[0], &op->stream);
  cuf_buffer_clear (&self->memories[1], &op->stream);
  cuf_buffer_clear (&self->noise, &op->stream);
}

CUF_DEFINE_OP (denoise, Denoise, .run = run, .clear = clear);
