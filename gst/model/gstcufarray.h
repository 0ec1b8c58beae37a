/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input or an output of a model. */
#pragma once

#include "gst/gstcuf.h"
#include "kernels/decode/view.h"

enum {
  GST_CUF_MAX_RANK = 6,
  GST_CUF_ANY = -1 /* a size, or a type that we do not read */
};

typedef struct {
  gchar *name;
  gint type; /* a CufValueType */
  gint rank;
  gint64 dims[GST_CUF_MAX_RANK];
  gconstpointer data; /* of an output that is bound, where the backend works */
} GstCufArray;

gsize gst_cuf_value_bytes (CufValueType type);

/* These are for arrays whose sizes are all known. The first dimension counts slots. */

gint64 gst_cuf_array_slot_values (const GstCufArray *self);

/* Whether it is of a type that we read, and has these sizes after the first. It may be NULL. */
gboolean gst_cuf_array_has_shape (const GstCufArray *self, gint n_sizes, const gint64 *sizes);
#define GST_CUF_ARRAY_IS(array, ...) \
  gst_cuf_array_has_shape ( \
      array, G_N_ELEMENTS (((const gint64[]){ __VA_ARGS__ })), (const gint64[]){ __VA_ARGS__ })

/* With the fields from `first` on. The first is for items x fields, or for items alone, and the
 * second for fields x items, or for the fields of a single item. */
CufView gst_cuf_array_by_items (const GstCufArray *self, gint first);
CufView gst_cuf_array_by_fields (const GstCufArray *self, gint first);

/* These two take an array of GstCufArray. */
const GstCufArray *gst_cuf_arrays_find (const GArray *arrays, const gchar *name);
gchar *gst_cuf_arrays_describe (const GArray *arrays);
