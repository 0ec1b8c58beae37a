/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/deinterlace/deinterlace.h"

#include "kernels/deinterlace/kernels.h"

CUF_DEFINE_KERNELS (CUF_DEINTERLACE_KERNELS)

typedef struct {
  CufOp op;
  CufDeinterlaceParams params;
} Deinterlace;

void
cuf_deinterlace_plan (CufOp *op, const CufDeinterlaceParams *params)
{
  CufDeinterlaceParams *own = &((Deinterlace *) op)->params;
  const int *inputs = params->inputs;

  *own = *params;
  if (own->method == CUF_DEINTERLACE_BWDIF &&
      (inputs[CUF_FIELD_BEFORE] == CUF_NO_FIELD || inputs[CUF_FIELD_AFTER] == CUF_NO_FIELD))
    own->method = CUF_DEINTERLACE_CUBIC;
  for (int time = 0; time < CUF_N_FIELDS; time++)
    own->inputs[time] = inputs[time] == CUF_NO_FIELD ? inputs[CUF_FIELD_CURRENT] : inputs[time];
}

/* The one plane of YUY2 and its like serves as one grid. */
static CufGrid
rows_of (const CufImage *image, int grid)
{
  const CufPicture *picture = &image->picture;

  return cuf_format_is_woven (picture->format) ? cuf_image_grid_of_pairs (image)
                                               : cuf_image_grid (image, grid);
}

static CufDeinterlacePart
plan_part (const CufDeinterlaceParams *params, const CufRun *images, int grid)
{
  const CufFormat *format = images->out->picture.format;
  const CufGrid dst = rows_of (images->out, grid);
  const int top = params->top >> (cuf_format_grid_is_chroma (format, grid) ? format->sub_y : 0);
  CufDeinterlacePart part = { .dst = dst.data,
    .pitch = dst.pitch,
    .row_bytes = cuf_grid_row_bytes (&dst),
    .height = dst.height,
    .parity = dst.height > 1 && params->is_bottom != top % 2, /* A single row is copied. */
    .is_aligned = cuf_grid_is_aligned (&dst, 4) };

  for (int time = 0; time < CUF_N_FIELDS; time++) {
    const CufGrid src = rows_of (&images->in[params->inputs[time]], grid);
    const bool is_lower = dst.height > 1 && part.parity != time % 2;

    part.fields[time] = params->are_fields
        ? (CufFieldRows){ src.data, src.pitch }
        : (CufFieldRows){ cuf_grid_row (&src, is_lower), 2 * src.pitch };
    part.is_aligned &= cuf_grid_is_aligned (&src, 4);
  }
  return part;
}

static bool
launch (CufOp *op, const CufRun *images, CufError *error)
{
  const CufDeinterlaceParams *params = &((Deinterlace *) op)->params;
  const CufPicture *picture = &images->out->picture;
  CufDeinterlaceJob job = { .n_parts = cuf_format_n_planes (picture->format),
    .method = params->method,
    .bits = cuf_picture_bits (picture) };
  int blocks = 0;

  for (int i = 0; i < job.n_parts; i++) {
    CufDeinterlacePart *part = &job.parts[i];

    *part = plan_part (params, images, i);
    part->tiling =
        cuf_tiling_add (&blocks, cuf_div_up (part->row_bytes, CUF_DEINTERLACE_TILE_BYTES),
            cuf_div_up (part->height, 2 * CUF_DEINTERLACE_PAIRS));
  }
  return cuf_op_launch (op, job.bits.depth > 8 ? KERNEL_deinterlace_16 : KERNEL_deinterlace_8, &job,
      blocks, 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const CufPicture *in = &images->in->picture;
  const bool splits_pairs = in->phase[CUF_X] || in->width % 2;

  return cuf_op_run_on_grids (op, launch, images, splits_pairs, error);
}

CUF_DEFINE_OP (deinterlace, Deinterlace, .run = run, .takes_packings = true);
