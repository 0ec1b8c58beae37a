/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmetafilter.h"

#include "gst/element/gstcuforientation.h"
#include "gst/frames/gstcufframe.h"
#include "gst/meta/gstcufexamination.h"
#include "gst/meta/gstcufmeta.h"

#define ANY_VIDEO "video/x-raw(ANY)"

typedef struct {
  GstCufCore core;
  GstPad *sinkpad, *srcpad;

  /* For the streaming thread. */
  GstVideoInfo info;
  GstSegment segment;
  GstCufOrientation orientation;
  GstCufMetaFrame frame;
  guint quiet_frames; /* since there were too many regions */
} GstCufMetaFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufMetaFilter, gst_cuf_meta_filter, GST_TYPE_ELEMENT)

#define PRIVATE(object) \
  ((GstCufMetaFilterPrivate *) gst_cuf_meta_filter_get_instance_private ( \
      GST_CUF_META_FILTER (object)))

const GstCufMetaFrame *
gst_cuf_meta_filter_get_frame (GstCufMetaFilter *self)
{
  return &PRIVATE (self)->frame;
}

static void
reset (GstCufMetaFilter *self)
{
  PRIVATE (self)->frame.steady_time = GST_CLOCK_TIME_NONE;
  if (GST_CUF_META_FILTER_GET_CLASS (self)->reset)
    GST_CUF_META_FILTER_GET_CLASS (self)->reset (self);
}

/* A camera's timestamps can step back a little. A larger step starts another recording. */
static void
find_times (GstCufMetaFilter *self, GstBuffer *buffer)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (self);
  GstCufMetaFrame *frame = &priv->frame;
  const GstClockTime last = frame->steady_time,
                     period = priv->info.fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, priv->info.fps_d, priv->info.fps_n)
      : GST_CUF_USUAL_FRAME_DURATION;
  const GstClockTime now = priv->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (&priv->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  frame->running_time = now;
  if (!GST_CLOCK_TIME_IS_VALID (now)) {
    frame->steady_time = GST_CLOCK_TIME_IS_VALID (last) ? last + period : 0;
  } else if (GST_CLOCK_TIME_IS_VALID (last) && now + GST_SECOND >= last) {
    frame->steady_time = MAX (now, last);
  } else {
    reset (self);
    frame->steady_time = now;
  }
}

static CufRect
shown_part (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  return crop && MIN (crop->width, crop->height) > 0 &&
          (crop->x | crop->y | crop->width | crop->height) < G_MAXINT / 2
      ? (CufRect){ (gint) crop->x, (gint) crop->y, (gint) crop->width, (gint) crop->height }
      : (CufRect){ 0, 0, info->width, info->height };
}

static gboolean
take_frame (GstCufMetaFilter *self, GstBuffer *buffer, CufError *error)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (self);
  GstCufMetaFrame *frame = &priv->frame;
  const CufRect shown = shown_part (buffer, &priv->info);

  priv->core.needs_plan |= memcmp (&shown, &frame->shown, sizeof shown) != 0;
  frame->buffer = buffer;
  frame->shown = shown;
  frame->turn = gst_cuf_direction_turn (priv->orientation.direction);
  find_times (self, buffer);
  gst_cuf_sync_values (self, &priv->segment, GST_BUFFER_PTS (buffer));
  if (!gst_cuf_core_replan (&priv->core, FALSE, error))
    return FALSE;
  gst_cuf_settings_note_frame (&priv->core.settings);

  const GstCufMetaFilterSettings *settings = priv->core.settings.active->data;
  g_array_set_size (frame->regions, 0);
  gst_cuf_regions_read (buffer, gst_cuf_text_bytes (settings->labels), frame->regions, error);
  gst_cuf_examination_check_labels (buffer, gst_cuf_text_bytes (settings->labels), error);
  gst_cuf_warn_once (self, &priv->quiet_frames, error);
  return TRUE;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCufMetaFilter *self = GST_CUF_META_FILTER (parent);
  GstCufMetaFilterPrivate *priv = PRIVATE (self);
  const GstCufMetaFilterClass *klass = GST_CUF_META_FILTER_GET_CLASS (self);
  g_autoptr (GstBuffer) frame = klass->annotate ? gst_cuf_make_writable (buffer) : buffer;
  CufError *error = gst_cuf_core_new_error (&priv->core);

  if (priv->info.width == 0)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_cuf_is_empty_gap (frame))
    return klass->annotate ? gst_pad_push (priv->srcpad, g_steal_pointer (&frame)) : GST_FLOW_OK;
  if (!take_frame (self, frame, error))
    return gst_cuf_core_fail (&priv->core, error);

  gconstpointer settings = priv->core.settings.active->data;
  if (klass->annotate) {
    klass->annotate (self, settings, &priv->frame);
    return gst_pad_push (priv->srcpad, g_steal_pointer (&frame));
  }

  GstBuffer *encoded = klass->encode (self, settings, &priv->frame);
  if (encoded) {
    gst_buffer_copy_into (encoded, frame, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    GST_BUFFER_OFFSET (encoded) = GST_BUFFER_OFFSET_END (encoded) = GST_BUFFER_OFFSET_NONE;
    return gst_pad_push (priv->srcpad, encoded);
  }
  /* A sink needs something to preroll on. */
  if (GST_BUFFER_PTS_IS_VALID (frame))
    gst_pad_push_event (
        priv->srcpad, gst_event_new_gap (GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame)));
  return GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

/* Only the size and the rate matter, and GstVideoInfo would refuse some memories' formats. */
static gboolean
take_caps (GstCufMetaFilterPrivate *priv, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  gst_video_info_init (&priv->info);
  gst_structure_get_fraction (structure, "framerate", &priv->info.fps_n, &priv->info.fps_d);
  priv->core.needs_plan = TRUE;
  return gst_structure_get_int (structure, "height", &priv->info.height) &&
      gst_structure_get_int (structure, "width", &priv->info.width) &&
      MIN (priv->info.width, priv->info.height) > 0;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (parent);
  g_autoptr (GstEvent) taken = event;

  gst_cuf_orientation_follow (&priv->orientation, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &priv->segment);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cuf_core_flush (&priv->core);
    reset (GST_CUF_META_FILTER (parent));
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS && !take_caps (priv, event))
    return FALSE;
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS && !GST_PAD_IS_PROXY_CAPS (pad)) {
    g_autoptr (GstCaps) encoded = gst_pad_get_pad_template_caps (priv->srcpad);

    return gst_pad_set_caps (priv->srcpad, encoded);
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&taken));
}

/* Without these, a decoder would copy each frame into the default layout, only for it to be
 * dropped.
 */
static gboolean
answer_for_encoder (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static void
stop (GstElement *element)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (element);

  reset (GST_CUF_META_FILTER (element));
  gst_cuf_orientation_clear (&priv->orientation);
  gst_segment_init (&priv->segment, GST_FORMAT_UNDEFINED);
  priv->info.width = 0;
  priv->quiet_frames = 0;
}

static GstPad *
add_pad (GstElement *element, const gchar *name)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, name), name);

  if (GST_CUF_META_FILTER_GET_CLASS (element)->annotate)
    GST_OBJECT_FLAG_SET (pad, GST_PAD_FLAG_PROXY_CAPS | GST_PAD_FLAG_PROXY_ALLOCATION);
  else if (GST_PAD_IS_SINK (pad))
    gst_pad_set_query_function (pad, answer_for_encoder);
  gst_element_add_pad (element, pad);
  return pad;
}

static void
constructed (GObject *object)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (object);

  gst_cuf_core_constructed (object);
  priv->sinkpad = add_pad (GST_ELEMENT (object), "sink");
  priv->srcpad = add_pad (GST_ELEMENT (object), "src");
  GST_PAD_SET_ACCEPT_TEMPLATE (priv->sinkpad);
  GST_PAD_SET_ACCEPT_INTERSECT (priv->sinkpad);
  gst_pad_set_chain_function (priv->sinkpad, chain);
  gst_pad_set_event_function (priv->sinkpad, sink_event);
}

static void
clear (GstElement *element)
{
  g_array_unref (PRIVATE (element)->frame.regions);
}

void
gst_cuf_meta_filter_class_add_pads (GstCufMetaFilterClass *klass, const gchar *encoded)
{
  g_autoptr (GstCaps) in = gst_caps_from_string (ANY_VIDEO),
                      out = gst_caps_from_string (encoded ? encoded : ANY_VIDEO);

  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, in));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, out));
}

static void
gst_cuf_meta_filter_class_init (GstCufMetaFilterClass *klass)
{
  gst_cuf_core_class_init (&klass->core, klass, G_PRIVATE_OFFSET (GstCufMetaFilter, core));
  G_OBJECT_CLASS (klass)->constructed = constructed;
  klass->core.stop = stop;
  klass->core.clear = clear;
  gst_cuf_core_class_add (klass, GST_CUF_FIELD (GstCufMetaFilterSettings, labels),
      gst_cuf_labels_param (GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_labels;
  gst_type_mark_as_plugin_api (GST_TYPE_CUF_META_FILTER, 0);
}

static void
gst_cuf_meta_filter_init (GstCufMetaFilter *self)
{
  GstCufMetaFilterPrivate *priv = PRIVATE (self);

  priv->frame = (GstCufMetaFrame){ .info = &priv->info,
    .steady_time = GST_CLOCK_TIME_NONE,
    .regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion)) };
}
