/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which caps an element can have on one pad, given those on the other.
 *
 * An element describes itself with a shape: what it may do to the size and the format, and what its
 * settings ask for. From that alone, this file works out the possible caps in both directions, and
 * gstcuffixate.h picks one. */
#pragma once

#include "gst/caps/gstcufformats.h"
#include "gst/caps/gstcufinterlacing.h"
#include "gst/caps/gstcufport.h"

typedef enum {
  GST_CUF_SIZE_KEEP,   /* The output has the input's size. */
  GST_CUF_SIZE_CANVAS, /* It may have any size, and its pixels keep their shape. */
  GST_CUF_SIZE_SCALE,  /* Its pixels may change shape too, to keep the shape that is displayed. */
} GstCufSizeRule;

typedef enum {
  GST_CUF_FORMAT_KEEP,          /* The output has the input's format. */
  GST_CUF_FORMAT_KEEP_OR_GRAY8, /* It may also be a grey mask. */
  GST_CUF_FORMAT_GRAY16,        /* It is GRAY16_LE, whatever the input. */
  GST_CUF_FORMAT_CONVERT,       /* It may have any of the element's formats. */
  GST_CUF_FORMAT_DEMOSAIC       /* Likewise, but the input is Bayer. */
} GstCufFormatRule;

typedef struct {
  const GstCufFormats *formats;
  GstCufSizeRule size_rule;
  GstCufFormatRule format_rule;
  /* Width and height change places. */
  gboolean transposes;
  /* Part of the input is cut off, so upstream is not asked for the output's size to save work. */
  gboolean crops;
  /* The result has colours, so it becomes GRAY8 only if downstream takes nothing else. */
  gboolean draws_color;
  /* The output should hold all of the natural size, so it takes the next size up if it must. */
  gboolean covers;
  /* The input may have the overlay composition feature, which the output never has. */
  gboolean takes_overlays;
  /* The sides that the settings demand of the output, or 0 for one that is free. */
  gint width, height;
  /* The size that the output takes where neither the settings nor downstream say otherwise. It is
   * given before transposing, and is 0 while the input is unknown. */
  gint natural_width, natural_height;
  const GstCufFormats *input_formats; /* if they are not the output's */
  GstCufInterlacing interlacing;
  /* How the light is changed. It counts only for GST_CUF_FORMAT_CONVERT. */
  CufColorParams color;
} GstCufShape;

/* Those of the pad of `direction`. */
const GstCufFormats *gst_cuf_shape_formats (const GstCufShape *shape, GstPadDirection direction);

gboolean gst_cuf_shape_equal (const GstCufShape *a, const GstCufShape *b);

/* The caps, followed by a copy of them that has the overlay composition feature. */
GstCaps *gst_cuf_caps_allow_overlays (const GstCaps *caps);
/* A copy of caps of the sink pad, without the features that the element consumes. */
GstCaps *gst_cuf_caps_of_frames (const GstCufShape *shape, const GstCaps *caps);

/* Takes the caps of the pad of `direction`, and returns all that the other pad could then have.
 * Those that need the least work come first. */
GstCaps *gst_cuf_caps_transform (const GstCufShape *shape, GstPadDirection direction,
    const GstCaps *caps, gboolean with_cuda_memory);
