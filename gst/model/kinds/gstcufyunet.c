/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YuNet, which finds faces with five points in the cells of three grids. */
#include "gst/model/gstcufcard.h"

enum {
  FINEST_STRIDE = 8,
  LEVELS = 3,
  POINTS = 5
};

static const GstCufArray *
find_output (const GstCufSession *session, const gchar *prefix, gint stride)
{
  g_autofree gchar *name = g_strdup_printf ("%s_%d", prefix, stride);

  return gst_cuf_arrays_find (session->outputs, name);
}

static gboolean
recognise (const GstCufSession *session)
{
  return find_output (session, "obj", FINEST_STRIDE) && find_output (session, "kps", FINEST_STRIDE);
}

/* Its scores are square roots, so 0.5 stands for the usual 0.25. The overlap is OpenCV's. */
static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  card->task = GST_CUF_TASK_DETECT;
  card->size_step = FINEST_STRIDE << (LEVELS - 1);
  card->names = gst_cuf_names_new_single ("face");
  gst_cuf_card_prefer (card,
      "width=640 height=640 channels=bgr border-color=0xff000000 mean=0 min-score=0.5 "
      "nms-threshold=0.3");
  gst_cuf_card_prefer_number (card, "std", 1 / 255.0);
  return TRUE;
}

static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  card->decoding = (CufDecodeParams){ .n_levels = LEVELS,
    .score_coding = CUF_SCORES_BEST,
    .box_coding = CUF_BOXES_CELL,
    .n_classes = 1,
    .n_points = POINTS,
    .point_fields = 2 };
  for (gint i = 0; i < LEVELS; i++) {
    const gint stride = FINEST_STRIDE << i, columns = card->width / stride,
               cells = columns * (card->height / stride);
    const GstCufArray *boxes = find_output (session, "bbox", stride),
                      *scores = find_output (session, "cls", stride),
                      *objectness = find_output (session, "obj", stride),
                      *points = find_output (session, "kps", stride);

    if (!GST_CUF_ARRAY_IS (boxes, cells, 4) || !GST_CUF_ARRAY_IS (scores, cells, 1) ||
        !GST_CUF_ARRAY_IS (objectness, cells, 1) || !GST_CUF_ARRAY_IS (points, cells, 2L * POINTS))
      return FALSE;
    card->decoding.levels[i] = (CufLevel){ cells, gst_cuf_array_by_items (boxes, 0),
      gst_cuf_array_by_items (scores, 0), .points = gst_cuf_array_by_items (points, 0),
      gst_cuf_array_by_items (objectness, 0), { (gfloat) stride, (gfloat) stride }, columns };
  }
  return TRUE;
}

const GstCufModelKind gst_cuf_yunet_kind = { "YuNet", recognise, describe, find_boxes };
