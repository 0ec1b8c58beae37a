/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which pixels of the reduced picture are watched. */
#pragma once

#include "common/image.h"
#include "kernels/motion/params.h"

/* Fills a grid of bytes on the host, and its padding, with CufMotionZones. A polygon, which counts
 * in pixels of `in`, takes each pixel of which it covers any part. Returns how many are not
 * ignored. */
int cuf_motion_draw_zones (
    const CufMotionParams *params, const CufPicture *in, const CufGrid *zones);
