/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model that says nothing of itself. The properties have to. */
#include "gst/model/gstcufcard.h"

static gboolean
recognise (const GstCufSession *session)
{
  return TRUE;
}

static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  return TRUE;
}

static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  const GstCufArray *output = gst_cuf_session_first_output (session);
  const gint n_classes = (gint) gst_cuf_names_count (card->names);

  return GST_CUF_ARRAY_IS (output, GST_CUF_ANY, 6)
      ? gst_cuf_card_read_rows (card, output)
      : GST_CUF_ARRAY_IS (output, 4 + n_classes, GST_CUF_ANY) &&
          gst_cuf_card_read_anchors (card, output, n_classes);
}

const GstCufModelKind gst_cuf_plain_kind = { "plain", recognise, describe, find_boxes };
