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

/* The same, but `*image` is a part of it that has the picture's phase. */
bool cuf_scratch_reserve_in_phase (CufScratch *self, const CufStream *stream,
    const CufPicture *picture, CufImage *image, CufError *error);

/* Starts zeroed. For a step that puts copies in place of some of a run's images. */
typedef struct {
  int count;
  CufScratch *scratches;
  CufImage *images; /* the originals, or their copies */
} CufCopies;

bool cuf_copies_reserve (CufCopies *self, int count, CufError *error);
void cuf_copies_clear (CufCopies *self, const CufStream *stream);
