/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour tables in .cube files, in Adobe's form and in DaVinci Resolve's. */
#pragma once

#include "common/lut.h"
#include "gst/input/gstcuffile.h"

/* A GstCufRead, which gives a CufLut. A message names the line at fault. */
GBytes *gst_cuf_cube_read (FILE *file, guint64 size, CufError *error);
