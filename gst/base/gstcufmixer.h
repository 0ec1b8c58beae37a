/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of elements that make one frame from two.
 *
 * The first input leads: each of its frames gives one output, with its caps, times and metas.
 * GstVideoAggregator would give frames at a steady rate, and so repeat some and lose others. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "common/turn.h"
#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufcore.h"

#define GST_TYPE_CUF_MIXER (gst_cuf_mixer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufMixer, gst_cuf_mixer, GST_CUF, MIXER, GstAggregator)

/* An input's frames, after any crop meta. */
typedef struct {
  CufPicture picture; /* zeroed while it has none */
  gdouble pixel_aspect;
  CufTurn turn; /* that makes them upright */
} GstCufMixerVideo;

/* Starts zeroed. */
typedef struct {
  gboolean ignores_colors; /* the second input counts as bits, whatever its colorimetry */
  gboolean is_masking;     /* the second input hides parts of the first, and shows nothing itself */
  const gchar *shows_more; /* as in GstCufMetaChange */
  GstCufNotices *notices;
} GstCufMixerPlan;

struct _GstCufMixerClass {
  GstAggregatorClass parent_class;

  /* A run has only the first input while the second has no frame. */
  GstCufCoreClass core;
  const GstCufFormats *formats;
  /* The second input need not have the first's format, size and colours. It is deinterlaced. */
  gboolean takes_any_second;

  /* Optional. A field of the settings whose GstSample, while it is set, is the second input. Its
   * info has the `direction` that turns it upright. */
  const GstCufText *(*own_second) (gconstpointer settings);

  /* Called on the streaming thread, when the settings or either of the two videos have changed. */
  gboolean (*plan) (gconstpointer settings, const GstCufMixerVideo *videos, CufOp *op,
      GstCufMixerPlan *plan, CufError *error);

  /* Optional. Called before a run whose second frame is that of the last. */
  void (*repeat_second) (CufOp *op);
};

/* Gives the class its pads. */
void gst_cuf_mixer_class_set_formats (GstCufMixerClass *klass, const GstCufFormats *formats);
