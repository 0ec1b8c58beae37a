/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/cpu.h"

#include "kernels/overlay/kernels.h"

CUF_DEFINE_PIXEL_CPU (cuf_overlay_cpu, CufOverlayJob, cuf_overlay_pixel);
