/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/pixels.h"

#include "kernels/shared/pixels/kernels.h"

enum {
  WIDEST_ACCESS = 16
};

void
cuf_pixels_places (const CufFormat *format, int places[CUF_MAX_CHANNELS])
{
  memset (places, 0, CUF_MAX_CHANNELS * sizeof *places);
  for (const CufGridFormat *grid = format->grids; grid < format->grids + format->n_grids; grid++) {
    for (int channel = 0; channel < grid->channels; channel++)
      places[grid->components[channel]] =
          CUF_PLACE (grid->plane, grid->offset + channel * grid->channel_step, grid->step);
  }
}

CufPixelImage
cuf_pixel_image (const CufImage *image)
{
  CufPicture in_phase = image->picture;

  in_phase.phase[CUF_X] = in_phase.phase[CUF_Y] = 0;

  CufPixelImage pixels = { cuf_components_of (image), cuf_quad_grid (&in_phase) };
  memcpy (pixels.planes, image->planes, sizeof pixels.planes);
  memcpy (pixels.pitches, image->pitches, sizeof pixels.pitches);
  return pixels;
}

bool
cuf_pixels_allow_patches (const CufImage *image)
{
  uintptr_t starts = 0;

  for (int plane = 0; plane < cuf_format_n_planes (image->picture.format); plane++)
    starts |= (uintptr_t) image->planes[plane] | (uintptr_t) image->pitches[plane];
  return starts % WIDEST_ACCESS == 0 && !image->picture.phase[CUF_X] &&
      !image->picture.phase[CUF_Y];
}

bool
cuf_pixels_cover (CufPixelJob *job, CufRect area, int patch_width, CufPixelLaunch launch,
    void *data, CufError *error)
{
  const CufQuadGrid *grid = &job->out.quads;
  const int step = cuf_max (patch_width / 2, 1), left = area.x / 2 / step * step, top = area.y / 2,
            right = cuf_div_up (area.x + area.width, 2),
            bottom = cuf_div_up (area.y + area.height, 2);
  /* Where the patches end. */
  const int whole_right =
      patch_width ? cuf_min (cuf_round_up (right, step), grid->width / patch_width * step) : left;
  const int whole_bottom = cuf_min (bottom, grid->height / 2);
  const CufRect parts[] = { { left, top, whole_right - left, whole_bottom - top },
    { whole_right, top, right - whole_right, bottom - top },
    { left, whole_bottom, whole_right - left, bottom - whole_bottom } };

  for (int i = 0; i < CUF_N_ELEMENTS (parts); i++) {
    int blocks = 0;

    if (parts[i].width <= 0 || parts[i].height <= 0)
      continue;
    job->part = parts[i];
    job->tiling =
        cuf_tiling_add (&blocks, cuf_div_up (parts[i].width, CUF_PIXEL_TILE_WIDTH * (i ? 1 : step)),
            cuf_div_up (parts[i].height, CUF_PIXEL_TILE_HEIGHT));
    if (!launch (data, i == 0, error))
      return false;
  }
  return true;
}

typedef struct {
  int patch_width, sample_bytes, sub_x, sub_y;
  int places[CUF_MAX_CHANNELS];
} Usual;

#define USUAL_ROW(kind, width, bytes, sub_x, sub_y, p0, p1, p2, p3, ...) \
  { width, bytes, sub_x, sub_y, { p0, p1, p2, p3 } },
static const Usual usuals[] = { CUF_USUAL_ARRANGEMENTS (USUAL_ROW, ) };

static int
step_of (int place)
{
  return place & 15;
}

static int
offset_of (int place)
{
  return place >> 4 & 15;
}

/* -1 if the format has none. */
static int
find_usual (const CufFormat *format, const int places[CUF_MAX_CHANNELS])
{
  for (int i = 0; i < CUF_N_ELEMENTS (usuals); i++) {
    const Usual *usual = &usuals[i];
    bool fits = usual->sample_bytes == cuf_format_sample_bytes (format) &&
        usual->sub_x == format->sub_x && usual->sub_y == format->sub_y;

    for (int c = 0; fits && c < CUF_MAX_CHANNELS; c++)
      fits = usual->sample_bytes == 2 || step_of (usual->places[c]) == 3
          ? places[c] == usual->places[c]
          : step_of (places[c]) == step_of (usual->places[c]);
    if (fits)
      return i;
  }
  return -1;
}

/* Puts the image's planes, and the bytes of its last plane's words, in the kernel's order. */
static void
arrange (CufPixelImage *image, const CufImage *stored, const int places[CUF_MAX_CHANNELS],
    const Usual *usual)
{
  for (int c = 0; c < CUF_MAX_CHANNELS && places[c]; c++) {
    const int plane = usual->places[c] >> 8, step = step_of (places[c]);

    image->planes[plane] = stored->planes[places[c] >> 8];
    image->pitches[plane] = stored->pitches[places[c] >> 8];
    for (int first = 0; plane == usual->places[2] >> 8 && first < 4; first += step) {
      const int own = first + offset_of (places[c]), wanted = first + offset_of (usual->places[c]);

      image->to_usual |= (uint32_t) own << 4 * wanted;
      image->from_usual |= (uint32_t) wanted << 4 * own;
    }
  }
}

typedef struct {
  CufOp *op;
  const CufPixelJob *job;
  int quads, patches; /* kernels */
} Launcher;

static bool
launch_own (void *data, bool in_patches, CufError *error)
{
  const Launcher *self = data;

  return cuf_op_launch (self->op, in_patches ? self->patches : self->quads, self->job,
      self->job->tiling.end_block, 0, error);
}

bool
cuf_pixels_run_two (CufOp *op, int first_kernel, int first_usual, CufPixelJob *job,
    CufPixelImage *second, const CufRun *images, CufBits out_bits, CufRect area, CufError *error)
{
  const CufFormat *format = images->out->picture.format;
  int places[CUF_MAX_CHANNELS], usual = -1;

  *job = (CufPixelJob){ cuf_pixel_image (images->in), cuf_pixel_image (images->out) };
  job->out.samples.bits = out_bits;
  cuf_pixels_places (format, places);
  if (op->stream.gpu && images->in->picture.format == format &&
      cuf_pixels_allow_patches (images->in) && cuf_pixels_allow_patches (images->out))
    usual = find_usual (format, places);
  if (usual >= 0) {
    arrange (&job->in, images->in, places, &usuals[usual]);
    arrange (&job->out, images->out, places, &usuals[usual]);
    if (second)
      arrange (second, &images->in[1], places, &usuals[usual]);
  }
  return cuf_pixels_cover (job, area, usual >= 0 ? usuals[usual].patch_width : 0, launch_own,
      &(Launcher){ op, job, first_kernel, first_usual + usual }, error);
}

bool
cuf_pixels_run (CufOp *op, int first_kernel, CufPixelJob *job, const CufRun *images,
    CufBits out_bits, CufRect area, CufError *error)
{
  return cuf_pixels_run_two (
      op, first_kernel, first_kernel + 1, job, NULL, images, out_bits, area, error);
}
