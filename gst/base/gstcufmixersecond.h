/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame that a mixer's run gets as its second: from a pad or from the settings, and kept where
 * the backend works for as long as it repeats. */
#pragma once

#include "gst/frames/gstcufprogressive.h"

/* Starts zeroed. For the aggregator's thread. */
typedef struct {
  GstBuffer *given; /* the last that was asked for */
  const GstCufPort *given_port;
  GstBuffer *held; /* its copy, once it has repeated */
  GstCufFrame frame;
  gboolean repeats; /* It is that of the last call. */
  GstCufProgressive progressive;
  /* Of a picture from the settings. */
  GstCaps *caps;
  GstCufPort port;
} GstCufMixerSecond;

/* Each sets `frame`. */
gboolean gst_cuf_mixer_second_take (GstCufMixerSecond *self, GstCufBackend *backend,
    GstCufPort *port, GstBuffer *buffer, gboolean deinterlaces, CufError *error);
gboolean gst_cuf_mixer_second_take_sample (
    GstCufMixerSecond *self, GstCufBackend *backend, GstSample *sample, CufError *error);

/* Lets go of the frame. */
void gst_cuf_mixer_second_drop (GstCufMixerSecond *self);
void gst_cuf_mixer_second_clear (GstCufMixerSecond *self);
