/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* RF-DETR's exports, whose metadata holds a JSON object. */
#include "gst/model/gstcufcard.h"

#define KEY "rfdetr_inference"

static gboolean
recognise (const GstCufSession *session)
{
  g_autofree gchar *text = gst_cuf_session_get_metadata (session, KEY);

  return text != NULL;
}

static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  g_autofree gchar *text = gst_cuf_session_get_metadata (session, KEY);
  g_autoptr (json_t) root = json_loads (text, 0, NULL);
  gint batch, channels, height, width, antialias = FALSE;
  json_t *means, *stds;
  const gchar *task;

  if (json_unpack (root, "{s:s s:[iiii] s:o s:o s?b}", "task", &task, "input_shape", &batch,
          &channels, &height, &width, "means", &means, "stds", &stds, "resize_antialias",
          &antialias) != 0)
    return cuf_invalid (error, "its metadata " KEY " is not as RF-DETR writes it; export it again");
  if (!g_str_equal (task, "detect") && !g_str_equal (task, "segment"))
    return cuf_invalid (
        error, "RF-DETR's task %.40s is not read; run it through cudatensorsplit", task);

  card->task = GST_CUF_TASK_DETECT;
  gst_cuf_card_prefer (card, "width=%d height=%d fit=stretch antialias=%s nms-threshold=1", width,
      height, antialias ? "true" : "false");
  gst_cuf_card_prefer_list (card, "mean", means, 0, 1);
  gst_cuf_card_prefer_list (card, "std", stds, 1, 1);
  gst_cuf_card_set_names (card, json_object_get (root, "class_names"));
  gst_cuf_card_set_names (card, json_object_get (root, "class_id_to_name"));
  return TRUE;
}

static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  return gst_cuf_card_read_queries (card, gst_cuf_arrays_find (session->outputs, "dets"),
      gst_cuf_arrays_find (session->outputs, "labels"), FALSE);
}

const GstCufModelKind gst_cuf_rf_detr_kind = { "RF-DETR", recognise, describe, find_boxes };
