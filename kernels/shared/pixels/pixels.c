/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/pixels.h"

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
