/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model's output as 8-bit pixels, as the CPU code and the kernel read it. */
#pragma once

#include "common/turn.h"
#include "kernels/decode/view.h"

enum {
  CUF_PICTURE_TILE_WIDTH = 64,
  CUF_PICTURE_TILE_HEIGHT = 4
};

typedef struct {
  CufView view; /* its items are pixels, row by row, and its fields their channels */
  int32_t slot, width;
  CufRect part; /* of those pixels */
  CufTurn turn; /* on their way to the frame */
  /* For red, green and blue, or grey: the field, and what makes a code of its value. */
  int32_t fields[3];
  float gains[3], offsets[3];
} CufPictureParams;

typedef struct {
  CufPictureParams params;
  CufGrid out; /* of GRAY8 or RGBx */
} CufPictureJob;

/* A NaN is black. */
CUF_INLINE uint32_t
cuf_picture_code (const CufPictureParams *params, int pixel, int channel)
{
  const float code = cuf_view_read (&params->view, params->slot, pixel, params->fields[channel]) *
          params->gains[channel] +
      params->offsets[channel];

  return code >= 255 ? 255 : code > 0 ? (uint32_t) (code + 0.5F) : 0;
}

CUF_INLINE void
cuf_picture_write (const CufPictureJob *job, int x, int y)
{
  const CufPictureParams *params = &job->params;
  const CufRect part = params->part;
  const int across = params->turn.transpose ? y : x, down = params->turn.transpose ? x : y;
  const int pixel =
      (part.y + (params->turn.flip_y ? part.height - 1 - down : down)) * params->width + part.x +
      (params->turn.flip_x ? part.width - 1 - across : across);
  uint8_t *at = cuf_grid_at (&job->out, x, y, 0);

  for (int channel = 0; channel < job->out.step; channel++)
    at[channel] = channel < 3 ? (uint8_t) cuf_picture_code (params, pixel, channel) : 255;
}
