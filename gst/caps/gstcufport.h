/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A port is what a pad's negotiated caps say about its frames. */
#pragma once

#include "gst/caps/gstcufcolors.h"
#include "gst/memory/gstcuflayout.h"

/* Starts zeroed. While it has no caps, `picture.format` is NULL. */
typedef struct {
  GstVideoInfo info;
  CufPicture picture;
  GstCufLayout layout; /* of a frame that has no video meta */
  gboolean cuda_memory;
  gboolean has_absurd_pixels; /* in the caps; `info` has square ones instead */
  /* Frames of our own, into which foreign ones are copied. */
  GstBufferPool *staging;
  gint staging_width, staging_height;
} GstCufPort;

/* Replaces what the port holds. False for caps that are not fixed, or that we cannot read. */
gboolean gst_cuf_port_set_caps (GstCufPort *port, const GstCaps *caps);
void gst_cuf_port_clear (GstCufPort *port);
void gst_cuf_port_drop_staging (GstCufPort *port);

/* Writes the port's colorimetry and chroma siting into caps that leave them out. GStreamer guesses
 * those from the height, so without this a change of size would change the colours. It also
 * replaces an absurd pixel-aspect-ratio. */
void gst_cuf_port_spell_out (const GstCufPort *port, GstStructure *structure);

/* Whether each buffer holds one field. `picture` is still the frame's. */
static inline gboolean
gst_cuf_port_is_alternate (const GstCufPort *port)
{
  return port->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

/* Whether caps say that a buffer holds fields one after the other, and so no frame. */
gboolean gst_cuf_has_separate_fields (const GstStructure *structure);

/* Whether equal samples of two ports of one format are equal colours. If not, `error` says so of
 * the pad `name`, and how to convert it. */
gboolean gst_cuf_port_check_same_colors (
    const GstCufPort *port, const gchar *name, const GstCufPort *wanted, CufError *error);

/* How long a buffer of the port lasts, if it does not say. */
GstClockTime gst_cuf_usual_duration (const GstCufPort *port);
