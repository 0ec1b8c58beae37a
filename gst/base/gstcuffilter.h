/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of the filters. It owns the backend, negotiation, pools, properties, metas and
 * error reports. An element declares its settings, the shape of its output and its operation. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/map.h"
#include "gst/base/gstcufcaps.h"
#include "gst/base/gstcufsettings.h"

#define GST_TYPE_CUF_FILTER (gst_cuf_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufFilter, gst_cuf_filter, GST_CUF, FILTER, GstBaseTransform)

/* The flags of a picture property, and of one that a GstController cannot drive. */
#define GST_CUF_PARAM_TEXT (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CUF_PARAM (GST_CUF_PARAM_TEXT | GST_PARAM_CONTROLLABLE)

/* A pad's frames, after any crop meta. */
typedef struct {
  CufPicture picture;
  gdouble pixel_aspect; /* width over height */
} GstCufVideo;

/* Why settings, each good in itself, do not go together or with the input. */
typedef struct {
  const gchar *properties; /* their names, between spaces */
  CufError error;
} GstCufComplaint;

#define gst_cuf_complain(complaint, names, ...) \
  ((complaint)->properties = (names), cuf_invalid (&(complaint)->error, __VA_ARGS__))

/* What a planned operation does to a frame. */
typedef struct {
  CufMap map;    /* starts as the identity */
  GBytes *field; /* a reference to a field's positions */
  CufRect shown; /* the part of the output that the input can reach; starts as all of it */
  gboolean idle; /* it copies the frame, if the two pictures are equal */
} GstCufPlan;

struct _GstCufFilterClass {
  GstBaseTransformClass parent_class;

  const CufOpClass *op_class;
  GstCufSchema schema;
  GstCufSizeRule size_rule;
  GstCufFormatRule format_rule;
  gboolean changes_colors;

  /* Optional. Adjusts a shape that keeps the input's size, or complains. `in` is NULL while the
   * input is unknown. Called from any thread, with settings that may be bad. */
  gboolean (*shape) (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in,
      GstCufShape *shape, GstCufComplaint *complaint);

  /* Called on the streaming thread, with settings that `shape` accepted for `in`. */
  gboolean (*plan) (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in,
      const GstCufVideo *out, CufOp *op, GstCufPlan *plan, CufError *error);
};

/* Installs a property that the base class keeps at `offset` in the settings. */
GstCufField *gst_cuf_filter_class_add (GstCufFilterClass *klass, gsize offset, GParamSpec *pspec);

/* Their get_property, for an element that has other properties too. */
void gst_cuf_filter_get_field (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* Adds a setting that is no property, and sets such an integer. */
GstCufField *gst_cuf_filter_class_add_hidden (
    GstCufFilterClass *klass, gsize offset, GParamSpec *pspec);
void gst_cuf_filter_set_int (GstCufFilter *filter, gsize offset, gint value);
