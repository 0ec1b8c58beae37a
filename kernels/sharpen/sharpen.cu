/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each pixel reads its luma and that of the blurred picture, which the cache still holds. */
#include "kernels/sharpen/kernels.h"

CUF_DEFINE_KERNELS (CUF_SHARPEN_KERNELS)
