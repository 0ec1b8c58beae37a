/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An image that an operation keeps for its own use, between its kernels or between frames. */
#pragma once

#include "common/buffer.h"
#include "common/image.h"

/* Starts zeroed. */
typedef struct {
  CufBuffer buffer;
  CufImage image; /* its rows start on multiples of 128 bytes */
} CufScratch;

/* Makes it an image of `picture`, without any phase or packing. The pixels stay if that is what it
 * was. */
bool cuf_scratch_reserve (
    CufScratch *self, const CufStream *stream, const CufPicture *picture, CufError *error);
void cuf_scratch_clear (CufScratch *self, const CufStream *stream);
