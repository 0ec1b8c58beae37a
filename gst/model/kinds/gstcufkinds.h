/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds which kind of export a model is. */
#pragma once

#include "gst/model/gstcufcard.h"

/* Fills in a zeroed card, which is to be cleared either way. */
gboolean gst_cuf_card_read (GstCufCard *self, const GstCufSession *session, CufError *error);
