/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/pack.h"

#include "common/scratch.h"
#include "kernels/shared/pack/kernels.h"

CUF_DEFINE_KERNELS (CUF_PACK_KERNELS)

typedef struct {
  CufOp op;
  CufCopies copies; /* one for each input, and then one for the output */
  bool dense;
} Pack;

CufPicture
cuf_dense_picture (const CufPicture *picture)
{
  CufPicture dense = *picture;

  if (cuf_format_is_woven (picture->format))
    dense.format =
        cuf_format_by_name (picture->format->grids[1].components[0] == 1 ? "NV16" : "NV61");
  return dense;
}

bool
cuf_run_has_whole_pairs (const CufRun *run)
{
  bool is_whole = cuf_format_is_woven (run->out->picture.format) &&
      run->out->picture.width % 2 == 0 && !run->out->picture.phase[CUF_X];

  for (int i = 0; i < run->n_in; i++)
    is_whole &= !run->in[i].picture.phase[CUF_X];
  return is_whole;
}

CufGrid
cuf_woven_grid (const CufImage *image, int channels)
{
  return (CufGrid){ image->planes[0], image->pitches[0], 2 * image->picture.width / channels,
    image->picture.height, (uint8_t) channels, 1, (uint8_t) channels, 1 };
}

CufGrid
cuf_dense_grid (const CufImage *image, int grid)
{
  return cuf_format_is_woven (image->picture.format) ? cuf_woven_grid (image, 2)
                                                     : cuf_image_grid (image, grid);
}

uint32_t
cuf_woven_chroma_bits (const CufFormat *format)
{
  return 0x00ff00ffU << 8 * format->grids[1].offset;
}

static bool
needs_copy (const CufImage *image, bool dense)
{
  return image &&
      (image->picture.format->planar || (dense && cuf_format_is_woven (image->picture.format)));
}

bool
cuf_pack_is_needed (const CufRun *run, bool dense)
{
  bool found = needs_copy (run->out, dense);

  for (int i = 0; i < run->n_in; i++)
    found |= needs_copy (&run->in[i], dense);
  return found;
}

static CufPackPlace
find_place (const CufImage *copy, int index, const int32_t components[4])
{
  const CufFormat *format = copy->picture.format;
  CufPackPlace place = { 0 };

  for (int grid = 0; grid < format->n_grids; grid++) {
    if (format->grids[grid].components[0] == components[index])
      place.grid = cuf_image_grid (copy, grid);
  }
  /* 4:2:2 has two lumas among the four. */
  place.step = format->sub_x && components[index] == 0 ? 2 : 1;
  place.first = place.step == 2 && index >= 2;
  return place;
}

static bool
move_woven (Pack *self, const CufImage *src, const CufImage *dst, CufError *error)
{
  const bool weaves = cuf_format_is_woven (dst->picture.format);
  CufWovenJob job = { { cuf_image_trimmed_grid (src, 0), cuf_image_trimmed_grid (src, 1) },
    { cuf_image_grid (dst, 0), cuf_image_grid (dst, 1) } };
  int blocks = 0;

  job.tiling = cuf_sweep_add (&blocks, weaves ? &job.src[1] : &job.dst[1], 1);
  return cuf_op_launch (
      &self->op, weaves ? KERNEL_to_woven : KERNEL_from_woven, &job, blocks, 0, error);
}

/* `copy` starts at the unit in which `image` does. */
static bool
move (Pack *self, int kernel, const CufImage *image, const CufImage *copy, CufError *error)
{
  if (cuf_format_is_woven (image->picture.format))
    return kernel == KERNEL_to_planes ? move_woven (self, image, copy, error)
                                      : move_woven (self, copy, image, error);

  const CufPacking *packing = &image->picture.format->packing;
  const CufPackingUnit unit = cuf_packing_unit (packing->kind);
  CufPackJob job = { image->planes[0] + image->skipped / unit.pixels * unit.bytes,
    image->pitches[0], cuf_div_up (copy->picture.width, unit.pixels), copy->picture.height,
    packing->kind };
  int blocks = 0;

  for (int i = 0; i < CUF_N_ELEMENTS (job.places); i++)
    job.places[i] = find_place (copy, i, packing->components);
  job.tiling = cuf_tiling_add (
      &blocks, cuf_div_up (job.units, CUF_PACK_THREADS), cuf_div_up (job.rows, CUF_PACK_ROWS));
  return cuf_op_launch (&self->op, kernel, &job, blocks, 0, error);
}

static bool
stand_in_for (Pack *self, int index, const CufImage *image, CufError *error)
{
  const CufPicture *picture = &image->picture;
  CufScratch *copy = &self->copies.scratches[index];

  self->copies.images[index] = *image;
  if (!needs_copy (image, self->dense))
    return true;

  const int lead = picture->format->planar
      ? image->skipped % cuf_packing_unit (picture->format->packing.kind).pixels +
          picture->phase[CUF_X]
      : 0;
  CufPicture wider = cuf_dense_picture (picture);
  wider.width += lead;
  if (!cuf_scratch_reserve (copy, &self->op.stream, &wider, error))
    return false;
  self->copies.images[index] =
      cuf_image_crop (&copy->image, (CufRect){ lead, 0, picture->width, picture->height });
  return true;
}

bool
cuf_pack_begin (CufOp *step, const CufRun *run, bool dense, CufRun *planar, CufError *error)
{
  Pack *self = (Pack *) step;
  CufCopies *copies = &self->copies;

  self->dense = dense;
  if (!cuf_copies_reserve (copies, run->n_in + 1, error))
    return false;
  for (int i = 0; i < run->n_in; i++) {
    if (!stand_in_for (self, i, &run->in[i], error) ||
        (needs_copy (&run->in[i], dense) &&
            !move (self, KERNEL_to_planes, &run->in[i], &copies->scratches[i].image, error)))
      return false;
  }
  *planar = (CufRun){ copies->images, run->n_in, run->out ? &copies->images[run->n_in] : NULL,
    run->tensor };
  return !run->out || stand_in_for (self, run->n_in, run->out, error);
}

bool
cuf_pack_end (CufOp *step, const CufRun *run, const CufRun *planar, CufError *error)
{
  Pack *self = (Pack *) step;

  return !needs_copy (run->out, self->dense) ||
      move (self, KERNEL_from_planes, run->out, planar->out, error);
}

static void
clear (CufOp *step)
{
  cuf_copies_clear (&((Pack *) step)->copies, &step->stream);
}

CUF_DEFINE_OP (pack, Pack, .clear = clear);
