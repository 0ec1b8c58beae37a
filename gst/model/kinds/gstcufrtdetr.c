/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The exports of RT-DETR's and D-FINE's own repositories. They are told the picture's size, and
 * give the best queries with their boxes in its pixels. */
#include "gst/model/gstcufcard.h"

static gboolean
recognise (const GstCufSession *session)
{
  return gst_cuf_arrays_find (session->inputs, "orig_target_sizes") != NULL;
}

static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  card->task = GST_CUF_TASK_DETECT;
  gst_cuf_card_prefer (card, "width=640 height=640 fit=stretch mean=0 std=1 nms-threshold=1");
  return TRUE;
}

static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  const GstCufArray *boxes = gst_cuf_arrays_find (session->outputs, "boxes"),
                    *scores = gst_cuf_arrays_find (session->outputs, "scores"),
                    *labels = gst_cuf_arrays_find (session->outputs, "labels");

  if (!GST_CUF_ARRAY_IS (boxes, GST_CUF_ANY, 4) || !GST_CUF_ARRAY_IS (scores, boxes->dims[1]) ||
      !GST_CUF_ARRAY_IS (labels, boxes->dims[1]))
    return FALSE;
  card->decoding.levels[0] = (CufLevel){ (gint) boxes->dims[1], gst_cuf_array_by_items (boxes, 0),
    gst_cuf_array_by_items (scores, 0), gst_cuf_array_by_items (labels, 0), .scale = { 1, 1 } };
  card->decoding.box_coding = CUF_BOXES_CORNERS;
  card->decoding.score_coding = CUF_SCORES_LABELLED;
  return TRUE;
}

const GstCufModelKind gst_cuf_rt_detr_kind = { "RT-DETR", recognise, describe, find_boxes };
