/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bounds of a picture. Kernels include this and not the formats, so that a change to those
 * recompiles none of them. */
#pragma once

enum {
  CUF_MAX_PLANES = 4,
  CUF_MAX_GRIDS = 4,
  CUF_MAX_CHANNELS = 4,
  CUF_MAX_SIZE = 16384,
  /* Components are numbered Y, U, V or R, G, B. Alpha, or the unused byte, follows. */
  CUF_ALPHA = 3,
};
