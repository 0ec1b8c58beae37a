/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of the elements that differ only in where an output pixel comes from. */
#pragma once

#include "gst/base/gstcuffilter.h"
#include "gst/input/gstcufnumbers.h"

#define GST_TYPE_CUF_WARP (gst_cuf_warp_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufWarp, gst_cuf_warp, GST_CUF, WARP, GstCufFilter)

/* An element's settings start with these. */
typedef struct {
  gint method, border_mode;
  guint border_color;
  gint width, height;
  gboolean antialias;
  gint bit_depth, alpha_mode;
} GstCufWarpSettings;

/* What an element's settings make of an input. */
typedef struct {
  gint width, height; /* of the canvas: given where it is known, and else 0 */
  /* For the element to change. They start as the identity and the input's size. */
  CufMap map;
  GBytes *field; /* a reference to a field's positions */
  gint natural_width, natural_height;
  gboolean needs_natural_size; /* and takes no other */
  gboolean needs_room;         /* for that size, and so takes the next one up if it must */
  GstCufNotices notices;       /* posted once the map is used for a frame */
} GstCufWarpMap;

struct _GstCufWarpClass {
  GstCufFilterClass parent_class;

  gboolean (*make_map) (GstCufWarp *warp, gconstpointer settings, const GstCufVideo *in,
      GstCufWarpMap *map, GstCufComplaint *complaint);
};

/* The properties that not all of them have. */
void gst_cuf_warp_class_add_size (GstCufWarpClass *klass);
void gst_cuf_warp_class_add_antialias (GstCufWarpClass *klass);

/* For an element that takes either a `matrix`, with `inverse`, or points. */
void gst_cuf_notice_unused_matrix (
    GstCufWarpMap *map, gboolean has_matrix, gboolean inverse, gboolean uses_points);

/* For GstCufParse functions. A CufMatrix with an inverse, from numbers that may leave out a last
 * row of 0 0 1; or `count` CufPoints, no three of them on a line. */
GBytes *gst_cuf_parse_matrix (const gchar *text, const gint *counts, CufError *error);
GBytes *gst_cuf_parse_points (const gchar *text, gint count, CufError *error);
