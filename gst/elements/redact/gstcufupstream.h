/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of our detectors feed a pad, and what lies between them and it.
 *
 * This follows the links, and asks no query: a query could not say which elements it has passed,
 * and a message has to name the one that loses the regions. */
#pragma once

#include "gst/gstcuf.h"

typedef struct {
  gconstpointer element; /* only to be compared */
  gchar *name;           /* of the element */
  GBytes *names;         /* those that it can give */

  /* Of others' elements on the way from it. Each is a piece of advice that names one, or NULL. */
  gchar *suspect; /* the likeliest to lose regions */
  gchar *mixer;   /* one that mixes frames, and may keep the metas of just one of them */
  gchar *borders; /* a scaler that adds borders, and leaves them out when it moves regions */
} GstCufFeeder;

/* A GPtrArray with a route for each way along which frames come from a detector. A route is a
 * GArray of GstCufFeeder, the nearest first. */
GPtrArray *gst_cuf_find_routes (GstPad *sinkpad);

/* An empty route. */
GArray *gst_cuf_route_new (void);
