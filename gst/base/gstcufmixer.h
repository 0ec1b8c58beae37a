/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of elements that make one frame from two, of one format and size.
 *
 * The first input leads: each of its frames gives one output, with its caps, times and metas.
 * GstVideoAggregator would give frames at a steady rate, and so repeat some and lose others. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufcore.h"

#define GST_TYPE_CUF_MIXER (gst_cuf_mixer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufMixer, gst_cuf_mixer, GST_CUF, MIXER, GstAggregator)

/* Starts zeroed. */
typedef struct {
  gboolean ignores_colors; /* the second input counts as bits, whatever its colorimetry */
  gboolean is_masking;     /* the second input hides parts of the first, and shows nothing itself */
} GstCufMixerPlan;

struct _GstCufMixerClass {
  GstAggregatorClass parent_class;

  /* A run has only the first input while the second has no frame. */
  GstCufCoreClass core;
  const GstCufFormats *formats;

  /* Called on the streaming thread, when the settings or the picture have changed. */
  gboolean (*plan) (gconstpointer settings, const CufPicture *picture, CufOp *op,
      GstCufMixerPlan *plan, GstCufNotices *notices, CufError *error);
};

/* Gives the class its pads. */
void gst_cuf_mixer_class_set_formats (GstCufMixerClass *klass, const GstCufFormats *formats);
