/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudainfer's pads, which are ghosts of those of the cudatensor and the splitter in it. */
#pragma once

#include "gst/model/gstcufcard.h"

/* `child` is whichever of the two has pads of that template. */
GstPad *gst_cuf_infer_pads_request (
    GstElement *bin, GstElement *child, GstPadTemplate *templ, const gchar *name);
void gst_cuf_infer_pads_release (GstElement *bin, GstElement *child, GstPad *ghost);

/* Puts the filter that a task needs, if any, between a source pad and its branch of the splitter.
 * The branch has not started. */
void gst_cuf_infer_pads_set_task (
    GstElement *bin, GstElement *split, GstPad *ghost, GstCufTask task);
