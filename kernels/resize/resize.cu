/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize kernels. All reach the same sums, so the planner picks by speed alone. */
#include "kernels/resize/bands.cuh"
#include "kernels/resize/enlarge.cuh"
#include "kernels/resize/general.cuh"
#include "kernels/resize/kernels.h"
#include "kernels/resize/sparse.cuh"

CUF_DEFINE_KERNELS (CUF_RESIZE_KERNELS)
