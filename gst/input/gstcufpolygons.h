/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Polygons as number lists of x y pairs, with `|` between one polygon and the next. */
#pragma once

#include <glib.h>

#include "common/error.h"
#include "common/polygon.h"

/* Gives a CufPolygons, which may have none, or NULL with the cause. Brackets around three or more
 * points end a polygon too, so that a printed list of polygons is not taken for one. */
GBytes *gst_cuf_parse_polygons (const gchar *text, CufError *error);

/* The same for lines of two points. Each is a polygon whose third point repeats the second. */
GBytes *gst_cuf_parse_lines (const gchar *text, CufError *error);
