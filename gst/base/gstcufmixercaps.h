/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps of a mixer's pads. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufbackend.h"

/* Prefers what suits both downstream, for a pad that `is_like_output`, and the `other` input,
 * unless that is NULL. Until the stream starts it prefers nothing, so that a mismatch gets a
 * message, and is not just a link that fails. */
void gst_cuf_mixer_answer_caps (GstCufBackend *backend, const GstCufFormats *formats, GstPad *other,
    gboolean is_like_output, GstQuery *query);
void gst_cuf_mixer_answer_accept_caps (
    GstCufBackend *backend, const GstCufFormats *formats, GstQuery *query);

/* The output's caps for frames like the first input's. NULL if downstream takes none. */
GstCaps *gst_cuf_mixer_choose_caps (GstCufBackend *backend, const GstCufFormats *formats,
    const GstCaps *first, GstCaps *downstream);
