/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Polygons are drawn into stencils once, so that a frame's cost does not grow with their points. */
#pragma once

#include "common/polygon.h"
#include "kernels/redact/job.h"
#include "kernels/redact/reach.h"

int cuf_stencil_pitch (const CufReach *reach);
size_t cuf_stencil_bytes (const CufReach *reach);

/* Fills in a stencil, in host memory, for one grid of a picture. */
void cuf_stencil_draw (
    uint8_t *bits, const CufReach *reach, const CufPolygons *polygons, const CufPicture *picture);
