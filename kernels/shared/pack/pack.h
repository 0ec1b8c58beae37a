/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that gives any operation the formats that it cannot read as they lie, by way of planar
 * copies. Those are the ones with a packing, and for an operation that needs dense grids also YUY2
 * and its like, which go through NV16. */
#pragma once

#include "kernels/op.h"

extern const CufOpClass cuf_pack_class;

/* The picture that an operation which needs dense grids sees. */
CufPicture cuf_dense_picture (const CufPicture *picture);

/* Whether the run's images are YUY2 or its like, in whole pairs of pixels. An operation that treats
 * all channels alike can then do without the copies. */
bool cuf_run_has_whole_pairs (const CufRun *run);
/* Such an image as one dense grid: of pixels with 2 channels, or of pairs with 4. */
CufGrid cuf_woven_grid (const CufImage *image, int channels);
/* The first of those, or any other image's own grid. */
CufGrid cuf_dense_grid (const CufImage *image, int grid);
/* Which bits of each four bytes of that are chroma. */
uint32_t cuf_woven_chroma_bits (const CufFormat *format);

bool cuf_pack_is_needed (const CufRun *run, bool dense);

/* Makes `planar` the same run on the step's copies, and fills those of the inputs. They last until
 * the next call. */
bool cuf_pack_begin (CufOp *step, const CufRun *run, bool dense, CufRun *planar, CufError *error);
/* Writes the run's output from its copy, if it has one. */
bool cuf_pack_end (CufOp *step, const CufRun *run, const CufRun *planar, CufError *error);
