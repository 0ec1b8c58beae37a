/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ultralytics' exports, whose metadata holds Python's print of each value. */
#include "gst/model/gstcufcard.h"

static gboolean
says (const GstCufSession *session, const gchar *key, const gchar *text)
{
  g_autofree gchar *value = gst_cuf_session_get_metadata (session, key);

  return value && strstr (value, text);
}

/* As in [640, 480]. What is missing is 0. */
static gint
get_number (const GstCufSession *session, const gchar *key, gint index)
{
  g_autofree gchar *value = gst_cuf_session_get_metadata (session, key);
  gchar *at = value;
  guint64 number = 0;

  for (gint i = 0; at && i <= index; i++)
    number = g_ascii_strtoull (at + strcspn (at, "0123456789"), &at, 10);
  return (gint) MIN (number, G_MAXUINT16);
}

static gboolean
is_rt_detr (const GstCufSession *session)
{
  return says (session, "head", "RTDETRDecoder");
}

static gboolean
recognise (const GstCufSession *session)
{
  return says (session, "task", "") && says (session, "names", "") && says (session, "imgsz", "");
}

static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  g_autofree gchar *task = gst_cuf_session_get_metadata (session, "task"),
                   *names = gst_cuf_session_get_metadata (session, "names");
  const gboolean classifies = g_str_equal (task, "classify");

  if (!classifies &&
      !g_strv_contains ((const gchar *[]){ "detect", "pose", "segment", NULL }, task))
    return cuf_invalid (
        error, "Ultralytics' task %.40s is not read; run it through cudatensorsplit", task);
  card->task = classifies ? GST_CUF_TASK_CLASSIFY : GST_CUF_TASK_DETECT;
  card->size_step = classifies ? 0 : get_number (session, "stride", 0);
  card->decoding.n_points = get_number (session, "kpt_shape", 0);
  card->decoding.point_fields = CLAMP (get_number (session, "kpt_shape", 1), 2, 3);
  gst_cuf_card_prefer (card, "height=%d width=%d mean=0 std=1 %s", get_number (session, "imgsz", 0),
      get_number (session, "imgsz", 1),
      classifies                 ? "fit=crop"
          : is_rt_detr (session) ? "antialias=false fit=stretch"
                                 : "antialias=false");
  /* Such a graph has a copy of its suppression for each slot that it was exported with. */
  if (says (session, "args", "'nms': True"))
    gst_cuf_card_prefer (card, "batch-size=%d", get_number (session, "batch", 0));
  card->names = gst_cuf_parse_class_names (names, error);
  return card->names != NULL;
}

/* A segmenting model's further fields weigh the channels of its second output. */
static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  const GstCufArray *output = gst_cuf_session_first_output (session),
                    *prototypes = gst_cuf_arrays_find (session->outputs, "output1");
  CufDecodeParams *decoding = &card->decoding;
  const gint n_classes = (gint) gst_cuf_names_count (card->names);
  const gint64 more_fields =
      decoding->n_points * decoding->point_fields + (prototypes ? prototypes->dims[1] : 0);

  if (GST_CUF_ARRAY_IS (output, GST_CUF_ANY, 6 + more_fields)) {
    gst_cuf_card_read_rows (card, output);
    gst_cuf_card_prefer (card, "nms-threshold=1");
    if (is_rt_detr (session)) {
      decoding->box_coding = CUF_BOXES_CENTRE;
      decoding->levels[0].scale[0] = (gfloat) card->width;
      decoding->levels[0].scale[1] = (gfloat) card->height;
    }
    return TRUE;
  }
  return GST_CUF_ARRAY_IS (output, 4 + n_classes + more_fields, GST_CUF_ANY) &&
      gst_cuf_card_read_anchors (card, output, n_classes);
}

const GstCufModelKind gst_cuf_ultralytics_kind = { "Ultralytics", recognise, describe, find_boxes };
