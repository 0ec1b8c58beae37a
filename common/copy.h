/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies frames on the host past the CPU's caches. */
#pragma once

#include "common/image.h"

/* Copies one of `n_slices` runs of rows in each plane. The images have one format and size, and no
 * phase. */
void cuf_copy_slice (const CufImage *src, const CufImage *dst, int slice, int n_slices);
