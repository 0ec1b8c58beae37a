/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/cpu.h"

#include "kernels/sharpen/kernels.h"

CUF_DEFINE_PIXEL_CPU (cuf_sharpen_cpu, CufSharpenJob, cuf_sharpen_pixel);
