/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame moves as whole words. The layer's samples are loaded one by one, which serves any of
 * its layouts, places and turns. */
#include "kernels/overlay/kernels.h"

CUF_DEFINE_KERNELS (CUF_OVERLAY_KERNELS)
