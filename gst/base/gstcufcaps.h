/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps: what the pads take, what they say of a picture, and what an element can make of them. */
#pragma once

#include "gst/memory/gstcufframe.h"

/* Every format and size, plain first. */
GstCaps *gst_cuf_caps_supported (gboolean with_cuda_memory);

void gst_cuf_add_pad_template (
    GstElementClass *klass, const gchar *name, GstPadDirection direction, GType pad_type);

/* Replaces what the port holds. False for caps that are not fixed and supported. */
gboolean gst_cuf_port_set_caps (GstCufPort *port, const GstCaps *caps);

/* Writes the colorimetry and chroma siting that a port's caps may only imply. The implied ones
 * depend on the height, so they would change with it. */
void gst_cuf_port_spell_out (const GstCufPort *port, GstStructure *structure);

/* GstVideoInfo's, for YUV. */
GstVideoChromaSite gst_cuf_default_chroma_site (gint height);

/* What an element does to the size. */
typedef enum {
  GST_CUF_SIZE_KEEP,
  GST_CUF_SIZE_CANVAS, /* any size, with the same pixel shape */
  GST_CUF_SIZE_SCALE,  /* any size and pixel shape, keeping the displayed shape if it can */
} GstCufSizeRule;

typedef enum {
  GST_CUF_FORMAT_KEEP,
  GST_CUF_FORMAT_KEEP_OR_GRAY8,
  GST_CUF_FORMAT_CONVERT
} GstCufFormatRule;

/* All that negotiation needs to know of an element and its settings. */
typedef struct {
  GstCufSizeRule size_rule;
  GstCufFormatRule format_rule;
  gboolean transposes;
  gboolean crops;                     /* so an input of the output's size saves no work */
  gboolean draws_color;               /* so GRAY8 from another format is a last resort */
  gint width, height;                 /* demanded, or 0 */
  gint natural_width, natural_height; /* where nothing is demanded, before transposing */
} GstCufShape;

/* The caps of the other pad, for those of the pad of `direction`. */
GstCaps *gst_cuf_caps_transform (const GstCufShape *shape, GstPadDirection direction,
    const GstCaps *caps, gboolean with_cuda_memory);
