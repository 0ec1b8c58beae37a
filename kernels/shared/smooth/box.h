/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The limit of a box blur, for those who plan one and for the CPU code. */
#pragma once

enum {
  CUF_MAX_BOX_SIZE = 127
};
