/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans the launches of a step of job.h. Patches cover what they can, and quads the rest. */
#pragma once

#include "kernels/op.h"
#include "kernels/shared/pixels/job.h"

/* A CUF_PLACE () for each component of a format that has no packing. */
void cuf_pixels_places (const CufFormat *format, int places[CUF_MAX_CHANNELS]);

/* The image has no packing. Its chroma counts from the sample that it starts in. */
CufPixelImage cuf_pixel_image (const CufImage *image);

bool cuf_pixels_allow_patches (const CufImage *image);

typedef bool (*CufPixelLaunch) (void *data, bool in_patches, CufError *error);

/* Calls `launch` for up to three parts, which it sets in the job. Together they cover `area` and
 * perhaps a few pixels around it. A `patch_width` of 0 leaves all to quads. */
bool cuf_pixels_cover (CufPixelJob *job, CufRect area, int patch_width, CufPixelLaunch launch,
    void *data, CufError *error);

/* Covers an area with the kernels of CUF_PIXEL_KERNELS () that start at `first_kernel`. `job` is
 * the start of the step's own. The output is held to `out_bits`. */
bool cuf_pixels_run (CufOp *op, int first_kernel, CufPixelJob *job, const CufRun *images,
    CufBits out_bits, CufRect area, CufError *error);

/* The same, with the kernels of patches from `first_usual` on. Those also read the run's second
 * input, which has the format of the first and allows patches, through `second`. */
bool cuf_pixels_run_two (CufOp *op, int first_kernel, int first_usual, CufPixelJob *job,
    CufPixelImage *second, const CufRun *images, CufBits out_bits, CufRect area, CufError *error);
