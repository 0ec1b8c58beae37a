/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What describes a tensor: its caps, and CudaTensorMeta, a GstCustomMeta that says which frames
 * its slots were made from. */
#pragma once

#include "common/grid.h"
#include "common/tensor.h"
#include "gst/gstcuf.h"

#define GST_CUF_TENSOR_CAPS "tensor/strided, dims-order=(string)row-major"

enum {
  GST_CUF_MAX_TILES = 8 /* each way */
};

/* Of CufNumberType. */
GType gst_cuf_number_type_get_type (void);

/* In caps, 0 slots stand for a number that varies. */
GstCaps *gst_cuf_tensor_caps_new (const CufTensorShape *shape);

typedef struct {
  guint stream;
  GstClockTime running_time;
  GstSample *sample;
  /* A frame's slots can spread over several tensors. These count among all of them. */
  gint first_slot, total_slots;
  gboolean is_skipped; /* by `interval`, so it has none */
  CufRect crop;        /* the part of the stored frame that counts */
} GstCufListedFrame;

typedef struct {
  gint frame; /* an index */
  CufRect source, content;
  /* As in GstCufRegion, or -1, -1 and 0 for a whole frame. */
  gint region_id, detection;
  GQuark label;
  CufRect region_box;
  GstVideoOrientationMethod direction; /* how the source was turned on its way into the slot */
  gint tile;                           /* from 1, or 0 */
} GstCufListedSlot;

/* What the meta's fields are written from. The meta keeps it, for our own elements to read, and it
 * does not change from then on. Spare slots, which come last, are not listed. */
typedef struct {
  CufTensorShape shape;
  gboolean ends_batch, is_live;
  gboolean has_backlog;   /* live frames for the next batch were already due */
  gboolean is_of_regions; /* the slots show the regions that `labels` pick, and not frames */
  GBytes *labels;
  GArray *frames; /* of GstCufListedFrame, each of which holds its sample */
  GArray *slots;  /* of GstCufListedSlot */
} GstCufTensorContents;

GstCufTensorContents *gst_cuf_tensor_contents_new (void);
void gst_cuf_tensor_contents_unref (GstCufTensorContents *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCufTensorContents, gst_cuf_tensor_contents_unref)

void gst_cuf_tensor_meta_register (void);

/* From GStreamer 1.26 on, this adds a GstTensorMeta too, whose tensor has the id `name`. */
void gst_cuf_tensor_meta_add (
    GstBuffer *buffer, const GstCufTensorContents *contents, const gchar *name);

/* A new reference, or NULL unless the buffer has the meta and fits it. */
GstCufTensorContents *gst_cuf_tensor_meta_read (GstBuffer *buffer, CufError *error);
