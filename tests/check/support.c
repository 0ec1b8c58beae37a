/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/support.h"

gboolean
on_cuda (void)
{
  return g_strcmp0 (g_getenv ("CUDAFILTERS_BACKEND"), "cuda") == 0;
}

void
pipeline_free (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  /* One that never left NULL still has messages, which hold it. */
  if (GST_IS_PIPELINE (pipeline))
    gst_bus_set_flushing (GST_PIPELINE (pipeline)->bin.element.bus, TRUE);
  gst_object_unref (pipeline);
}

static GstPadProbeReturn
add_speck (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  gst_buffer_add_video_region_of_interest_meta (
      buffer, "speck", crop ? crop->x : 0, crop ? crop->y : 0, 3, 3);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
feed_second_input (GstPad *pad, GstPadProbeInfo *info, gpointer second)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    gst_pad_chain (second, gst_buffer_ref (info->data));
  else
    gst_pad_send_event (second, gst_event_ref (info->data));
  return GST_PAD_PROBE_OK;
}

/* The bin gets one pad, for both inputs. */
static void
join_inputs (GstElement *bin)
{
  GstElement *mixer = GST_BIN_CHILDREN (bin)->data;
  g_autoptr (GstPad) first = gst_element_get_static_pad (mixer, "sink_0");
  g_autoptr (GstPad) ghost = gst_element_get_static_pad (bin, "sink");

  gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), first);
  gst_pad_add_probe (first, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      feed_second_input, gst_element_get_static_pad (mixer, "sink_1"), gst_object_unref);
}

GstHarness *
harness_new (const gchar *description, const gchar *in, const gchar *out)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autofree gchar *expanded = expand_files (description);
  g_autoptr (GstElement) bin = gst_parse_bin_from_description (expanded, TRUE, &error);

  note_description (description);
  fail_unless (bin && !error, "%s: %s", description, error ? error->message : "");
  gst_element_set_bus (gst_object_ref_sink (bin), bus);
  if (g_str_has_prefix (description, "cudacombine") ||
      (g_str_has_prefix (description, "cudaoverlay") && !strstr (description, "location=")))
    join_inputs (bin);

  GstHarness *harness = gst_harness_new_with_element (bin, "sink", "src");
  FOR_EACH_ELEMENT (element)
  {
    if (element->needs_region && g_str_has_prefix (description, element->busy))
      gst_pad_add_probe (harness->srcpad, GST_PAD_PROBE_TYPE_BUFFER, add_speck, NULL, NULL);
  }
  if (out)
    gst_harness_set_sink_caps_str (harness, out);
  if (in)
    gst_harness_set_src_caps_str (harness, in);
  return harness;
}

void
harness_free (GstHarness *harness)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (harness->element);

  gst_bus_set_flushing (bus, TRUE);
  gst_harness_teardown (harness);
}

GstElement *
filter_of (GstHarness *harness)
{
  return g_list_last (GST_BIN_CHILDREN (harness->element))->data;
}

void
set (GstHarness *harness, const gchar *property, const gchar *value)
{
  g_autofree gchar *expanded = expand_files (value);

  gst_util_set_object_arg (G_OBJECT (filter_of (harness)), property, expanded);
}

GstVideoInfo
info_of (const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, parsed), "%s", caps);
  return info;
}

GstVideoInfo
output_info (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  GstVideoInfo info;

  fail_unless (caps && gst_video_info_from_caps (&info, caps));
  return info;
}

void
assert_output_caps (GstHarness *harness, const gchar *fields)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (fields);
  g_autofree gchar *text = gst_caps_to_string (caps);

  fail_unless (caps && gst_caps_is_subset (caps, wanted), "the output is %s, not %s", text, fields);
}

void
draw_noise (GstBuffer *buffer, guint seed)
{
  Random random = { seed };
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] = (guint8) random_bits (&random);
  gst_buffer_unmap (buffer, &map);
}

GstBuffer *
noise_frame (const gchar *caps, guint seed)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (info_of (caps).size);

  draw_noise (buffer, seed);
  return buffer;
}

GstBuffer *
filled_frame (const gchar *caps, guint8 byte)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (info_of (caps).size);

  gst_buffer_memset (buffer, 0, byte, -1);
  return buffer;
}

GstBuffer *
grey_frame (gint width, gint height, const guint8 *pixels)
{
  const gsize stride = GST_ROUND_UP_4 (width);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (stride * height), stride * height);

  for (gsize y = 0; y < (gsize) height; y++)
    gst_buffer_fill (buffer, y * stride, pixels + y * width, width);
  return buffer;
}

GstBuffer *
offered_frame (GstHarness *harness)
{
  return frame_offered_to (harness->srcpad);
}

GstBuffer *
frame_offered_to (GstPad *srcpad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer = NULL;

  fail_unless (gst_pad_peer_query (srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE) &&
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) == GST_FLOW_OK);
  gst_buffer_pool_set_active (pool, FALSE);
  return buffer;
}

GstBuffer *
process (GstHarness *harness, GstBuffer *buffer)
{
  fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
  buffer = gst_harness_pull (harness);
  fail_unless (buffer);
  return buffer;
}

GstBuffer *
process_once (const gchar *description, const gchar *caps, GstBuffer *buffer)
{
  g_autoptr (GstHarness) harness = harness_new (description, caps, NULL);

  return process (harness, buffer);
}

void
flush (GstHarness *harness)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
}

GstHarness *
harness_on_cpu (const gchar *description, const gchar *caps)
{
  g_auto (GStrv) elements = g_strsplit (description, "!", 0);
  g_autofree gchar *joined = g_strjoinv (" backend=cpu !", elements);
  g_autofree gchar *on_cpu = g_strconcat (joined, " backend=cpu", NULL);

  return harness_new (on_cpu, caps, NULL);
}

GstBuffer *
process_on_cpu (const gchar *description, const gchar *caps, GstBuffer *buffer)
{
  g_autoptr (GstHarness) harness = harness_on_cpu (description, caps);

  return process (harness, buffer);
}

const GstStructure *
meta_of (GstBuffer *buffer, const gchar *name)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, name);

  fail_unless (meta, "the frame has no %s", name);
  return gst_custom_meta_get_structure (meta);
}

guint8 *
sample_address (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  guint8 *at = GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);

  /* GStreamer 1.22 counts the offset of P010's V in samples. */
  return GST_VIDEO_FRAME_COMP_DEPTH (frame, component) > 8 ? at + (guintptr) at % 2 : at;
}

gint
sample_at (GstBuffer *buffer, const GstVideoInfo *info, guint component, gint x, gint y)
{
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ));
  const guint8 *at = sample_address (&frame, component, x, y);
  const gint sample =
      GST_VIDEO_FRAME_COMP_DEPTH (&frame, component) > 8 ? GST_READ_UINT16_LE (at) : *at;
  gst_video_frame_unmap (&frame);
  return sample;
}

gint
code_at (GstBuffer *buffer, const GstVideoInfo *info, guint component, gint x, gint y)
{
  return sample_at (buffer, info, component, x, y) >> info->finfo->shift[component];
}

GstBuffer *
color_frame (const gchar *caps, const gint *codes)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = filled_frame (caps, 0);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const gint width = GST_VIDEO_INFO_COMP_WIDTH (&info, c);
    const guint16 sample = (guint16) (codes[c] << info.finfo->shift[c]);

    for (gint i = 0; i < width * GST_VIDEO_INFO_COMP_HEIGHT (&info, c); i++)
      memcpy (sample_address (&frame, c, i % width, i / width), &sample,
          GST_VIDEO_INFO_COMP_DEPTH (&info, c) > 8 ? 2 : 1);
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

guint8
byte_at (GstBuffer *buffer, gsize index)
{
  guint8 byte;

  fail_unless_equals_int (gst_buffer_extract (buffer, index, &byte, 1), 1);
  return byte;
}

gboolean
have_same_bytes (GstBuffer *a, GstBuffer *b)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (a, &map, GST_MAP_READ));
  const gboolean same =
      map.size == gst_buffer_get_size (b) && gst_buffer_memcmp (b, 0, map.data, map.size) == 0;
  gst_buffer_unmap (a, &map);
  return same;
}

void
assert_same (GstBuffer *a, GstBuffer *b)
{
  fail_unless_equals_uint64 (gst_buffer_get_size (a), gst_buffer_get_size (b));
  fail_unless (have_same_bytes (a, b), "the frames differ");
  gst_buffer_unref (a);
  gst_buffer_unref (b);
}

static gchar *
pop_text (GstElement *element, GstMessageType types, GstClockTime timeout)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, timeout, types);
  g_autoptr (GError) error = NULL;

  if (!message || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return NULL;
  gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

void
assert_one_message (
    GstHarness *harness, GstMessageType type, const gchar *text, const gchar *other_text)
{
  g_autofree gchar *message = pop_text (harness->element, type, 0);

  fail_unless (message && strstr (message, text) && strstr (message, other_text),
      "\"%s\" lacks \"%s\" or \"%s\"", message, text, other_text);
  assert_no_message (harness);
}

void
assert_no_message (GstHarness *harness)
{
  g_autofree gchar *message =
      pop_text (harness->element, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, 0);

  fail_if (message, "unexpected message: %s", message);
}

GstElement *
parse (const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *expanded = expand_files (description);
  GstElement *pipeline = gst_parse_launch (expanded, &error);

  note_description (description);
  fail_if (error, "%s: %s", description, error ? error->message : "");
  return gst_object_ref_sink (pipeline);
}

GstElement *
child (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstElement) found = gst_bin_get_by_name (GST_BIN (pipeline), name);

  return found;
}

gchar *
play (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pop_text (pipeline, GST_MESSAGE_ERROR | GST_MESSAGE_EOS, GST_CLOCK_TIME_NONE);
}
