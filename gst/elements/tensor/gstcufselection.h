/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of the waiting frames make up cudatensor's next batch.
 *
 * Batches are fullest if every pad gives a frame. But streams of different rates then drift apart,
 * and behind a splitter, sinks and muxers need them in step. So there, a frame waits while another
 * pad has one that ends before it starts. */
#pragma once

#include "gst/elements/tensor/gstcuftensorpad.h"

/* What one pad gives to a batch. */
typedef struct {
  GstCufTensorPad *pad;
  GstCufArrival arrival;
} GstCufSelected;

/* The least of each time among the pads' next arrivals, or none. It has no sample. */
GstCufArrival gst_cuf_selection_earliest (GstElement *element);

/* Takes the selected frames from their pads, in the order of their streams. What starts at
 * `horizon` or later stays: any gap, and with `in_step` any frame but a stream's first. */
GArray *gst_cuf_selection_take (GstElement *element, GstClockTime horizon, gboolean in_step);

/* Returns once each branch of the splitter has its pad here, or has been warned of. */
void gst_cuf_selection_await_pads (GstAggregator *self);
