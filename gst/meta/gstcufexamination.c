/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufexamination.h"

#include "gst/meta/gstcufanalytics.h"
#include "gst/meta/gstcufcustommeta.h"

#define ERASED "GStreamer 1.28.0 to 1.28.2 erase detections when an element copies a frame"

typedef struct {
  GstMeta meta;
  GstCufExamination examination;
} Meta;

typedef struct {
  GBytes *names;
} Detector;

static G_DEFINE_QUARK (GstCufDetector, detector);

static GBytes *
ref_or_null (GBytes *bytes)
{
  return bytes ? g_bytes_ref (bytes) : NULL;
}

GstCufExamination
gst_cuf_examination_copy (const GstCufExamination *self)
{
  ref_or_null (self->names);
  ref_or_null (self->labels);
  return *self;
}

void
gst_cuf_examination_clear (GstCufExamination *self)
{
  g_bytes_unref (self->names);
  g_bytes_unref (self->labels);
  *self = (GstCufExamination){ 0 };
}

static void
detector_free (gpointer detector)
{
  g_bytes_unref (((Detector *) detector)->names);
  g_free (detector);
}

void
gst_cuf_detector_set_names (GstElement *element, GBytes *names)
{
  Detector *detector = g_new (Detector, 1);

  detector->names = ref_or_null (names);
  g_object_set_qdata_full (G_OBJECT (element), detector_quark (), detector, detector_free);
}

void
gst_cuf_detector_unset (GstElement *element)
{
  g_object_set_qdata (G_OBJECT (element), detector_quark (), NULL);
}

static gpointer
take_names (gpointer detector, gpointer names)
{
  *(GBytes **) names = detector ? ref_or_null (((Detector *) detector)->names) : NULL;
  return detector;
}

gboolean
gst_cuf_detector_get_names (GstElement *element, GBytes **names)
{
  return g_object_dup_qdata (G_OBJECT (element), detector_quark (), take_names, names) != NULL;
}

static const GstMetaInfo *meta_info (void);

/* In place of any earlier one of that detector. GStreamer 1.22's scaler transforms a meta twice. */
static GstCufExamination *
attach (GstBuffer *frame, const GstCufExamination *examination)
{
  const GstCufExamination copy = gst_cuf_examination_copy (examination);
  Meta *meta;

  for (gpointer state = NULL;
       (meta = (Meta *) gst_buffer_iterate_meta_filtered (frame, &state, meta_info ()->api));) {
    if (meta->examination.detector == copy.detector) {
      gst_buffer_remove_meta (frame, &meta->meta);
      break;
    }
  }
  meta = (Meta *) gst_buffer_add_meta (frame, meta_info (), NULL);
  meta->examination = copy;
  return &meta->examination;
}

/* How many pixels the borders would take that keep the picture's shape. */
static gdouble
count_border_pixels (const GstVideoInfo *in, const GstVideoInfo *out)
{
  const gdouble widening = ((gdouble) out->width * out->par_n / out->par_d / out->height) /
      ((gdouble) in->width * in->par_n / in->par_d / in->height);

  return widening > 1 ? out->width * (1 - 1 / widening) : out->height * (1 - widening);
}

static void
scale (GstCufExamination *self, const GstVideoInfo *in, const GstVideoInfo *out)
{
  if (in->width == out->width && in->height == out->height && count_border_pixels (in, out) < 1.5)
    return;
  if (self->width != in->width || self->height != in->height)
    self->fault = self->fault ? self->fault : "a scaler has ignored its crop meta";
  for (guint i = 0; i < GST_CUF_MAX_UNSEEN; i++) {
    if (self->unseen[i].width > 0)
      self->unseen[i] = gst_cuf_box_scale (
          self->unseen[i], (gdouble) out->width / in->width, (gdouble) out->height / in->height);
  }
  self->was_stretched |= count_border_pixels (in, out) >= 1.5;
  self->width = out->width;
  self->height = out->height;
}

static gboolean
shares_pixels (GstBuffer *a, GstBuffer *b)
{
  return gst_buffer_n_memory (a) > 0 && gst_buffer_n_memory (b) > 0 &&
      gst_buffer_peek_memory (a, 0) == gst_buffer_peek_memory (b, 0);
}

static gboolean
transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  GstCufExamination *original = &((Meta *) meta)->examination;
  GstVideoMetaTransform scaling;
  const gboolean is_scaled = gst_cuf_transform_is_scaling (type, data, &scaling);

  if (!is_scaled && !GST_META_TRANSFORM_IS_COPY (type)) {
    /* An element that works in place leaves the record where it is. */
    if (to == from)
      original->fault = "another's element has moved its pixels";
    return TRUE;
  }

  GstCufExamination *copy = to == from ? original : attach (to, original);
  copy->was_redrawn |= !shares_pixels (to, from);
  if (is_scaled)
    scale (copy, scaling.in_info, scaling.out_info);
  return TRUE;
}

static gboolean
meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((Meta *) meta)->examination = (GstCufExamination){ 0 };
  return TRUE;
}

static void
meta_free (GstMeta *meta, GstBuffer *buffer)
{
  gst_cuf_examination_clear (&((Meta *) meta)->examination);
}

static const GstMetaInfo *
meta_info (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static gpointer info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        (gpointer) gst_meta_register (gst_meta_api_type_register ("GstCufExaminationMetaAPI", tags),
            "GstCufExaminationMeta", sizeof (Meta), meta_init, meta_free, transform));
  return info;
}

const GstCufExamination *
gst_cuf_examination_iterate (GstBuffer *frame, gpointer *state)
{
  const Meta *meta = (Meta *) gst_buffer_iterate_meta_filtered (frame, state, meta_info ()->api);

  return meta ? &meta->examination : NULL;
}

gboolean
gst_cuf_examination_check_labels (GstBuffer *frame, GBytes *labels, CufError *error)
{
  for (guint i = 0; i < gst_cuf_names_count (labels); i++) {
    const GQuark label = gst_cuf_names_get (labels, i);
    const GstCufExamination *examination, *other = NULL;

    for (gpointer state = NULL; (examination = gst_cuf_examination_iterate (frame, &state)) &&
         examination->detector && !gst_cuf_names_can_give (examination->names, label);)
      other = examination;
    if (other && !examination) {
      g_autoptr (GString) list = g_string_new (NULL);

      gst_cuf_names_list (other->names, list);
      return cuf_invalid (error,
          "labels has \"%.60s\", which no detector of this plugin in front gives. The last gives: "
          "%s",
          g_quark_to_string (label), list->len ? list->str : "0, 1, 2 and so on");
    }
  }
  return TRUE;
}

/* Under a crop meta, regions lie in the stored frame, of which only the crop is looked at. */
void
gst_cuf_examination_set_frame (
    GstCufExamination *self, GstBuffer *frame, gint width, gint height, const CufRect *seen)
{
  const GstVideoMeta *stored = gst_buffer_get_video_meta (frame);

  if (stored && gst_buffer_get_video_crop_meta (frame)) {
    width = (gint) stored->width;
    height = (gint) stored->height;
  }

  const CufRect box = seen ? *seen : (CufRect){ 0, 0, width, height };
  const gint right = box.x + box.width, bottom = box.y + box.height;
  const CufRect around[GST_CUF_MAX_UNSEEN] = { { 0, 0, box.x, height }, { 0, 0, width, box.y },
    { right, 0, width - right, height }, { 0, bottom, width, height - bottom } };

  self->width = width;
  self->height = height;
  for (guint i = 0; i < GST_CUF_MAX_UNSEEN; i++)
    self->unseen[i] = MIN (around[i].width, around[i].height) > 0 ? around[i] : (CufRect){ 0 };
}

/* Our own detections are also region-of-interest metas, and so are not lost. */
const gchar *
gst_cuf_examination_find_loss (GstBuffer *frame)
{
  const GstCufExamination *examination;
  guint ours = 0;

  for (gpointer state = NULL; (examination = gst_cuf_examination_iterate (frame, &state));) {
    if (!examination->detector)
      return examination->fault;
    ours += examination->n_regions;
  }
  return gst_cuf_count_erased_detections (frame) > ours ? ERASED : NULL;
}

void
gst_cuf_examination_copy_loss (GstBuffer *frame, GstBuffer *copy)
{
  const gchar *loss = gst_cuf_examination_find_loss (frame);

  if (loss)
    attach (copy, &(GstCufExamination){ .fault = loss });
}

void
gst_cuf_examination_add (
    const GstCufExamination *self, GstBuffer *frame, const GstCufNewRegion *regions, guint count)
{
  gst_cuf_examination_copy_loss (frame, frame);
  attach (frame, self)->n_regions = count;
  gst_cuf_regions_add (frame, regions, count);
}

const gchar *
gst_cuf_examination_find_fault (
    const GstCufExamination *self, GstBuffer *frame, const GstVideoInfo *info)
{
  const GstVideoMeta *stored = gst_buffer_get_video_meta (frame);

  if (self->fault || (self->width == info->width && self->height == info->height) ||
      (stored && (guint) self->width == stored->width && (guint) self->height == stored->height))
    return self->fault;
  return "its size has changed, and its regions have not followed";
}

gboolean
gst_cuf_examination_move (
    const GstMeta *meta, GstBuffer *input, GstBuffer *output, const GstCufMetaChange *change)
{
  if (meta->info != meta_info ())
    return FALSE;

  GstCufExamination *moved = attach (output, &((const Meta *) meta)->examination);
  if (!change)
    return TRUE;

  const gchar *fault = gst_cuf_examination_find_fault (moved, input, change->in);
  moved->fault = fault ? fault : change->shows_more;
  moved->width = change->out->width;
  moved->height = change->out->height;
  for (CufRect *box = moved->unseen; box < moved->unseen + GST_CUF_MAX_UNSEEN; box++) {
    if (box->width > 0 && !gst_cuf_geometry_move_box (change->geometry, *box, box))
      *box = (CufRect){ 0 };
  }
  return TRUE;
}
