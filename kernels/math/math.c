/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/math/math.h"

#include "kernels/math/formulas.h"
#include "kernels/math/kernels.h"
#include "kernels/shared/pack/pack.h"

CUF_DEFINE_KERNELS (CUF_MATH_KERNELS)

typedef struct {
  CufOp op;
  CufMathJob job;
  bool normalizes;
  uint8_t table_of[CUF_MAX_CHANNELS]; /* each component */
  CufBuffer draft;                    /* of the tables, on the host */
  CufTable tables;
  CufBuffer ranges; /* two, used in turn, so that a run needs no launch to zero its own */
} Math;

bool
cuf_math_takes_values (CufMathOperation operation)
{
  return operation != CUF_MATH_NOT && operation != CUF_MATH_LOG && operation != CUF_MATH_EXP &&
      operation != CUF_MATH_NORMALIZE;
}

/* Of the tables that change something. */
static int
count_formulas (const CufMathParams *params)
{
  if (!cuf_math_takes_values (params->operation))
    return 1;
  return params->operation == CUF_MATH_CURVE ? params->n_values > 0 : params->n_values;
}

/* The table after those with a formula changes nothing. */
static void
assign_tables (Math *self, const CufFormat *format, int n_formulas)
{
  const int colors = format->family == CUF_FAMILY_RGB ? 3 : 1;

  for (int grid = 0; grid < format->n_grids; grid++) {
    for (int c = 0; c < format->grids[grid].channels; c++) {
      const int component = format->grids[grid].components[c];
      const int table = cuf_min (n_formulas == 1 && component < colors ? 0 : component, n_formulas);

      self->table_of[component] = (uint8_t) table;
      self->job.n_tables = cuf_max (self->job.n_tables, table + 1);
    }
  }
}

/* These speak of brightness, and not of codes. */
static bool
goes_from_black_to_white (CufMathOperation operation)
{
  return operation == CUF_MATH_MULTIPLY || operation == CUF_MATH_DIVIDE ||
      operation == CUF_MATH_NOT || operation >= CUF_MATH_POWER;
}

static bool
write_tables (Math *self, const CufMathParams *params, const CufFormat *format, CufError *error)
{
  CufMathJob *job = &self->job;
  const int n_formulas = count_formulas (params), sample_bytes = cuf_format_sample_bytes (format);
  const size_t size = ((size_t) job->n_tables << job->bits.depth) * sample_bytes;

  if (!cuf_buffer_reserve (&self->draft, &(CufStream){ 0 }, size, error))
    return false;

  uint8_t *at = self->draft.data;
  for (int table = 0; table < job->n_tables; table++) {
    const bool is_brightness = goes_from_black_to_white (params->operation) &&
        table < (format->family == CUF_FAMILY_RGB ? 3 : 1);
    const CufMathScale scale = { is_brightness ? job->black : 0,
      is_brightness ? job->white : job->most, job->most };

    for (int code = 0; code <= cuf_bits_max (job->bits); code++, at += sample_bytes) {
      const int result = table == n_formulas
          ? code
          : cuf_math_result (params->operation, table > 0 ? params->values + table : params->values,
                params->n_values - table, scale, code);

      cuf_store_sample (at, sample_bytes, cuf_bits_encode (job->bits, result));
    }
  }
  if (!cuf_table_write (&self->tables, &self->op.stream, self->draft.data, size, error))
    return false;
  job->tables = self->tables.buffer.data;
  return true;
}

static bool
plan_ranges (Math *self, CufError *error)
{
  const size_t size = 2 * sizeof (CufCodeRange);

  if (!cuf_buffer_reserve (&self->ranges, &self->op.stream, size, error))
    return false;
  self->job.range = (CufCodeRange *) self->ranges.data;
  self->job.next_range = self->job.range + 1;
  return cuf_stream_zero (&self->op.stream, self->ranges.data, size, error);
}

bool
cuf_math_plan (CufOp *op, const CufMathParams *params, const CufPicture *picture, CufError *error)
{
  Math *self = (Math *) op;
  const int depth = cuf_picture_data_depth (picture, params->bit_depth);
  const bool is_full = picture->full_range || picture->format->family == CUF_FAMILY_GRAY;

  self->normalizes = params->operation == CUF_MATH_NORMALIZE;
  self->job = (CufMathJob){ .bits = cuf_picture_bits (picture),
    .most = (1 << depth) - 1,
    .black = is_full ? 0 : 16 << (depth - 8),
    .white = is_full ? (1 << depth) - 1 : 235 << (depth - 8) };
  assign_tables (self, picture->format, count_formulas (params));
  return write_tables (self, params, picture->format, error) &&
      (!self->normalizes || plan_ranges (self, error));
}

static bool
sweep (Math *self, int kernel, int n_parts, int rounds, CufError *error)
{
  CufMathJob *job = &self->job;
  int blocks = 0;

  job->n_parts = n_parts;
  for (CufMathPart *part = job->parts; part < job->parts + n_parts; part++)
    part->tiling = cuf_sweep_add (&blocks, &part->src, rounds);
  return cuf_op_launch (&self->op, kernel, job, blocks, 0, error);
}

static bool
write_stretch (Math *self, const CufFormat *format, CufError *error)
{
  CufMathJob *job = &self->job;
  CufCodeRange *last = job->range;

  job->range = job->next_range;
  job->next_range = last;
  return sweep (self, KERNEL_math_range,
             format->family == CUF_FAMILY_RGB ? cuf_min (format->n_grids, CUF_ALPHA) : 1,
             CUF_RANGE_ROUNDS, error) &&
      cuf_op_launch (&self->op, KERNEL_math_stretch, job,
          (1 << job->bits.depth) / CUF_SWEEP_THREADS, 0, error);
}

static bool
map_grids (CufOp *op, const CufRun *images, CufError *error)
{
  Math *self = (Math *) op;
  const CufFormat *format = images->out->picture.format;
  const bool is_woven = cuf_format_is_woven (format);
  const int n_parts = is_woven ? 1 : format->n_grids;

  for (int grid = 0; grid < n_parts; grid++) {
    CufMathPart *part = &self->job.parts[grid];

    part->src =
        is_woven ? cuf_woven_grid (images->in, 4) : cuf_image_trimmed_grid (images->in, grid);
    part->dst = is_woven ? cuf_woven_grid (images->out, 4) : cuf_image_grid (images->out, grid);
    for (int c = 0; c < part->src.channels; c++) {
      const bool is_chroma = is_woven && c % 2 == format->grids[1].offset;

      part->tables[c] =
          self->table_of[is_chroma ? format->grids[1].components[c / 2]
                                   : format->grids[grid].components[is_woven ? 0 : c]];
    }
  }
  return (!self->normalizes || write_stretch (self, format, error)) &&
      sweep (self, KERNEL_math_look_up, n_parts, CUF_LOOK_UP_ROUNDS, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  return cuf_op_run_on_grids (op, map_grids, images, !cuf_run_has_whole_pairs (images), error);
}

static void
clear (CufOp *op)
{
  Math *self = (Math *) op;

  cuf_buffer_clear (&self->draft, &(CufStream){ 0 });
  cuf_table_clear (&self->tables, &op->stream);
  cuf_buffer_clear (&self->ranges, &op->stream);
}

CUF_DEFINE_OP (math, Math, .run = run, .clear = clear, .takes_packings = true);
