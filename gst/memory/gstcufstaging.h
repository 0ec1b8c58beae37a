/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a frame on the host into memory that only the GPU will read. */
#pragma once

#include "common/image.h"

/* The images have one format and size, and no phase. */
void gst_cuf_stage_image (const CufImage *src, const CufImage *dst);
