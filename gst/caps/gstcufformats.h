/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats that an element takes. Each element names its own, so that a new row in the table of
 * formats changes no element's caps. */
#pragma once

#include "common/format.h"
#include "gst/gstcuf.h"

/* What a filter of pictures usually takes. Where nothing else tells two formats apart, negotiation
 * picks the earlier, so the fast ones come first. */
#define GST_CUF_VIDEO_FORMATS \
  "NV12", "I420", "YV12", "NV21", "NV16", "Y42B", "YUY2", "UYVY", "Y444", "P010_10LE", \
      "I420_10LE", "P016_LE", "Y444_16LE", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", \
      "xBGR", "RGB", "BGR", "RGBP", "BGRP", "GBR", "GRAY8", "GRAY16_LE", "YVYU", "NV61", "NV24", \
      "A420", "GBRA", "I422_10LE", "Y444_10LE", "A444_10LE", "I420_12LE", "I422_12LE", \
      "Y444_12LE", "P012_LE", "GBR_10LE", "GBR_12LE", "AYUV", "VUYA", "Y210", "RGBA64_LE", \
      "ARGB64", "GRAY16_BE"

typedef struct {
  GstCaps *plain, *with_cuda_memory; /* every size of every format, plain ones first */
  GstCaps *alternate;                /* those of the two that have single fields, or NULL */
  guint count;
  const CufFormat *list[];
} GstCufFormats;

/* For a class to keep, from names of the table. Never freed. */
GstCufFormats *gst_cuf_formats_new (const gchar *const *names, guint count);
#define GST_CUF_FORMATS(...) \
  gst_cuf_formats_new ((const gchar *const[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((const gchar *const[]){ __VA_ARGS__ })))

/* Adds streams whose buffers are single fields, in system memory. Returns `self`. */
GstCufFormats *gst_cuf_formats_allow_alternate (GstCufFormats *self);

const GstCufFormats *gst_cuf_formats_new_bayer (void);

gboolean gst_cuf_formats_have (const GstCufFormats *self, const CufFormat *format);

/* Answers a sink pad's caps query with those caps that pass its filter. A source that has a choice
 * takes the first format, which is then the fastest. */
void gst_cuf_answer_with_formats (GstQuery *query, GstCaps *caps);

/* Borrowed. */
GstCaps *gst_cuf_formats_caps (const GstCufFormats *self, gboolean with_cuda_memory);

/* Adds a template for a pad that is always there. */
void gst_cuf_formats_add_template (const GstCufFormats *self, GstElementClass *klass,
    const gchar *name, GstPadDirection direction, GType pad_type);
