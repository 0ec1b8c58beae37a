/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/light/light.h"

#include "common/color.h"
#include "kernels/shared/light/kernels.h"
#include "kernels/shared/light/tables.h"

CUF_DEFINE_KERNELS (CUF_LIGHT_KERNELS)

typedef struct {
  CufOp op;
  CufLightJob job;
  CufBits out_bits; /* with the planned picture's white */
} Light;

bool
cuf_light_plan (CufOp *op, CufLightChange change, bool dithers, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Light *self = (Light *) op;
  CufLightJob *job = &self->job;
  const CufColorTransform to_rgb = cuf_color_to_rgb (in), from_rgb = cuf_color_from_rgb (out),
                          direct = cuf_color_transform (in, out);
  int tiles = 0;

  self->out_bits = cuf_picture_bits (out);
  *job = (CufLightJob){ .quads = cuf_quad_grid (in),
    .to_rgb = cuf_color_matrix (&to_rgb, 0),
    .from_rgb = cuf_color_matrix (&from_rgb, 0.5),
    .alpha_gain = (float) direct.gain[CUF_ALPHA][CUF_ALPHA],
    .alpha_offset = (float) (direct.offset[CUF_ALPHA] + 0.5),
    .dither = dithers ? 1.0F / (1 << CUF_DITHER_BITS) : 0 };
  job->tiling = cuf_tiling_add (&tiles, cuf_div_up (job->quads.columns, CUF_LIGHT_TILE_WIDTH),
      cuf_div_up (job->quads.rows, CUF_LIGHT_TILE_HEIGHT));
  if (cuf_light_tables_release (op, error))
    job->tables = cuf_light_tables_get (op, change, &job->factors, error);
  return job->tables != NULL;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Light *self = (Light *) op;
  CufLightJob *job = &self->job;
  const int blocks = CUF_LIGHT_BLOCKS * cuf_op_limits (op)->multiprocessors;

  job->in = cuf_components_of (images->in);
  if (!job->in.components[1].data)
    job->in.components[1] = job->in.components[2] = job->in.components[0];
  job->out = cuf_components_of (images->out);
  job->out.bits = self->out_bits;
  return cuf_op_launch (op, KERNEL_light_444 + job->quads.sub_x + job->quads.sub_y, job,
      cuf_min (job->tiling.end_block, blocks), sizeof (CufLightTables), error);
}

CUF_DEFINE_OP (light, Light, .run = run);
