/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcufplanes.h"

bool
gst_cuf_view_plane (const CufImage *image, int plane, GstCufPlaneView *view, CufError *error)
{
  const CufPicture *picture = &image->picture;
  const CufFormat *format = picture->format;
  const bool is_whole = cuf_format_n_planes (format) == 1;
  int grid = 0;

  while (format->grids[grid].plane != plane)
    grid++;

  const int sub_x = cuf_format_grid_is_chroma (format, grid) ? format->sub_x : 0;
  const int column_bytes = cuf_format_row_bytes (format, plane, 2) >> (1 - sub_x);
  /* No framework has big-endian numbers. */
  const int sample_bytes =
      format->packing.kind == CUF_PACKING_SWAPPED ? 1 : cuf_format_sample_bytes (format);

  *view = (GstCufPlaneView){ is_whole
        ? image->planes[0] + cuf_format_row_bytes (format, 0, image->skipped)
        : cuf_image_grid_start (image, grid),
    cuf_format_rows (format, plane, picture->height),
    cuf_format_row_bytes (format, plane, picture->width) / column_bytes,
    column_bytes / sample_bytes, image->pitches[plane], sample_bytes };
  return !is_whole || !picture->phase[CUF_X] ||
      cuf_bad_frame (error,
          "%s that is cropped at an odd pixel has no plane to lend; put cudaresize in front",
          format->name);
}
