/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times any element, whatever its pads, on frames that are drawn once for all of them. */
#pragma once

#include "common/gpu.h"
#include "tests/bench/endpoints.h"

enum {
  FEED_ROTATED_BYTES = 256 << 20 /* several times the largest cache */
};

typedef struct {
  const gchar *element, *properties;
  const gchar *out_format; /* or NULL, which leaves the choice to the element */
  const gchar *moves;      /* a property, or NULL for the first double */
  gint n_regions;          /* that each frame gets */
  gboolean has_one_input;  /* although the element has two pads */
} Variant;

/* NULL if the element has nothing to move. */
const gchar *variant_moving_property (const Variant *self);

/* The rest starts zeroed, and is filled in by the first timing. */
typedef struct {
  const gchar *format;
  gint width, height;
  CufGpu *gpu; /* in the primary context, which the elements share; or NULL for the CPU */

  GstElement *source; /* the pipeline that drew the frames, and keeps their context */
  GPtrArray *frames;
} Feed;

void feed_clear (Feed *self);

typedef struct {
  gdouble time; /* for each output, in microseconds. 0 if it failed, or does not take the format */
  gsize bytes;  /* of a frame on each input, and of an output that is no frame of those */
  gchar *fault; /* the element's error, or NULL; to be freed */
} FeedResult;

/* `moving` gets another value for each frame, unless it is NULL. */
FeedResult feed_time (Feed *self, const Variant *variant, const gchar *moving);
