/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensorsplit's signals, through which an application's model examines a tensor. */
#pragma once

#include "gst/elements/split/gstcuffindings.h"

/* `annotate`, and the actions `set-attribute` and `add-frame-rows` that its handler may use. */
void gst_cuf_annotate_install_signals (GstElementClass *klass);

/* Emits `annotate` on the pad's element, and fills in the findings. `names` may be NULL. */
void gst_cuf_annotate (GstPad *sinkpad, GstBuffer *tensor, const GstCufTensorContents *contents,
    GBytes *names, GstCufFindings *findings);
/* Adds the rows that the findings await. It may run beside the next tensor's `annotate`. */
void gst_cuf_annotate_collect (GstElement *element, GstCufFindings *findings);
