/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of a warp, for the kernels and for the host code that plans their work. */
#pragma once

enum {
  CUF_LANES = 32
};
