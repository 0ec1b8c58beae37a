/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame is a buffer that has been checked against its caps and its metas. In an alternate stream
 * it is a single field. */
#pragma once

#include "gst/caps/gstcufport.h"
#include "gst/memory/gstcuflayout.h"

typedef struct {
  GstCufPort *port;
  GstBuffer *buffer;
  GstMemory *memory;   /* the buffer's, if it has exactly one */
  CufPicture whole;    /* all that is stored, which a video meta can make larger than the caps */
  GstCufLayout layout; /* of the whole picture */
  CufRect crop;        /* the part of the whole picture that counts */
} GstCufFrame;

/* The crop in the coordinates that metas have, which are a whole frame's even on a single field. */
static inline CufRect
gst_cuf_frame_shown (const GstCufFrame *frame)
{
  CufRect shown = frame->crop;

  if (gst_cuf_port_is_alternate (frame->port))
    shown.height = frame->port->picture.height;
  return shown;
}

static inline GstClockTime
gst_cuf_frame_duration (const GstCufFrame *frame)
{
  const GstClockTime own = GST_BUFFER_DURATION (frame->buffer);

  return GST_CLOCK_TIME_IS_VALID (own) && own > 0 ? own : gst_cuf_usual_duration (frame->port);
}

/* Whether a buffer stands for a stretch of time without a frame. */
gboolean gst_cuf_is_empty_gap (GstBuffer *buffer);

/* The buffer's video meta, if it describes planes. That of v4l2src's mosaics describes none. */
GstVideoMeta *gst_cuf_get_video_meta (GstBuffer *buffer);

/* Borrows the buffer, and reads its video meta and crop meta. Fails unless every sample lies within
 * the buffer, and the crop within the frame. */
gboolean gst_cuf_frame_init (
    GstCufFrame *frame, GstCufPort *port, GstBuffer *buffer, CufError *error);
