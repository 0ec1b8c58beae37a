/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every element that has video on both sides, for the tests that apply to all of them. */
#pragma once

#include <gst/check/gstharness.h>

typedef struct {
  const gchar *name;
  /* A description that does real work on any frame from 2x1 up, and leaves the top left 80x40 of
   * it recognisable. */
  const gchar *busy;
  /* A filter's description that has nothing to do, if there is one, and a value that ends that. */
  const gchar *idle;
  struct {
    const gchar *property, *value;
  } wakes;
  /* It works only on regions, so a harness of `busy` gives every frame a small one, "speck". */
  gboolean needs_region;
  /* It passes frames on as they are, and posts what it measures against the frame before. */
  gboolean measures;
  /* It queues frames for a thread of its own, so a push does not return the frame's result. It
   * drops no late frames, and turns an empty gap buffer into an event. */
  gboolean aggregates;
  /* It measures, and leaves the results in a meta of this name. */
  const gchar *meta;
  /* It has two inputs, which a harness feeds alike. It applies no crop meta that changes the size,
   * and it holds on to frames. */
  gboolean mixes;
  /* It takes streams whose buffers are single fields. */
  gboolean takes_alternate;
  /* Its picture depends on the frames since the last flush. */
  gboolean remembers;
  /* It gives each pixel a new level, and reads no neighbour for it. */
  gboolean maps_levels;
  /* How often it goes to the GPU for a frame, besides its run. One that measures does so once. */
  gint more_steps;
} Element;

/* Ends with an entry without a name. */
extern const Element element_table[];
#define FOR_EACH_ELEMENT(element) \
  for (const Element *(element) = element_table; (element)->name; (element)++)

/* Takes the frame, and returns what the element makes of it: its output or, if it measures, its
 * message as text in a buffer. Either way it suits assert_same. `caps` describe the frame. */
GstBuffer *result_of (
    const Element *element, GstHarness *harness, const gchar *caps, GstBuffer *frame);
/* The same from `busy` on the CPU, through a harness of its own. */
GstBuffer *result_on_cpu (const Element *element, const gchar *caps, GstBuffer *frame);
