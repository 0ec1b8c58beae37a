/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/patch.h"

#include <math.h>

enum {
  SLOT = 96,
  FOUND_ABOVE = 96,  /* well above the background */
  SHOWS_ABOVE = 200, /* and so mostly the patch */
  HIDDEN_BELOW = 16,
};

static void
map_frame (GstVideoFrame *frame, GstPad *pad, GstBuffer *buffer, GstMapFlags flags)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless (gst_video_frame_map (frame, &info, buffer, flags));
}

static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Patch *patch = data;
  const gboolean lies_flat = patch->orientation &&
      (g_str_has_suffix (patch->orientation, "-90") ||
          g_str_has_suffix (patch->orientation, "-270"));
  const gint number = (gint) (GST_BUFFER_PTS (info->data) / FRAME) % PATCH_FRAMES;
  GstVideoFrame frame;

  if (patch->orientation)
    gst_pad_push_event (pad,
        gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, patch->orientation, NULL)));
  info->data = gst_buffer_make_writable (info->data);
  /* A source pad that is being stopped loses its caps at once. The sink pad waits for this call. */
  map_frame (&frame, GST_PAD_PARENT (pad)->sinkpads->data, info->data, GST_MAP_WRITE);
  for (gint y = 0; y < (lies_flat ? 14 : 28); y++)
    memset (
        sample_address (&frame, 0, 2 + 5 * number, 8 + 2 * number + y), 255, lies_flat ? 28 : 14);
  gst_video_frame_unmap (&frame);

  if (++patch->painted == patch->resize_at)
    gst_util_set_object_arg (G_OBJECT (child (patch->pipeline, "size")), "caps",
        RAW "format=GRAY8,width=160,height=120,framerate=25/1,pixel-aspect-ratio=1/1");
  return GST_PAD_PROBE_OK;
}

static GBytes *
detect (GstElement *split, GstSample *sample, Patch *patch)
{
  const PatchAnswer answer = patch->answers[patch->examined++ % PATCH_FRAMES];
  gfloat row[8] = { 0, SLOT, SLOT, 0, 0, 1, 0 };
  guint8 slot[SLOT][SLOT];

  if (gst_buffer_get_size (gst_sample_get_buffer (sample)) == 0)
    return NULL;
  fail_unless (
      gst_buffer_extract (gst_sample_get_buffer (sample), 0, slot, sizeof slot) == sizeof slot);
  for (gint i = 0; i < SLOT * SLOT; i++) {
    const gint x = i % SLOT, y = i / SLOT;

    if (slot[y][x] > FOUND_ABOVE) {
      row[1] = MIN (row[1], (gfloat) x);
      row[2] = MIN (row[2], (gfloat) y);
      row[3] = MAX (row[3], (gfloat) x + 1);
      row[4] = MAX (row[4], (gfloat) y + 1);
    }
  }
  if (row[3] == 0 || row[4] - row[2] <= row[3] - row[1])
    return NULL;
  row[0] = answer == PATCH_GIVES_NO_SLOT ? 1 : 0;
  row[5] = answer == PATCH_GIVES_NAN ? NAN : 1;
  for (gint i = 1; answer == PATCH_GIVES_SHARES && i <= 4; i++)
    row[i] /= SLOT;
  return g_bytes_new (row, (answer == PATCH_GIVES_STRAY_BYTES ? 8 : 7) * sizeof *row);
}

static GBytes *
find_nothing (GstElement *split, GstSample *sample)
{
  return NULL;
}

static GstPadProbeReturn
inspect (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Patch *patch = data;
  GstVideoFrame frame;
  gint brightest = 0;

  if (!GST_IS_BUFFER (info->data)) {
    patch->frames *= GST_EVENT_TYPE (info->data) != GST_EVENT_FLUSH_STOP;
    return GST_PAD_PROBE_OK;
  }
  map_frame (&frame, pad, info->data, GST_MAP_READ);
  for (gint y = 0; y < frame.info.height; y++) {
    for (gint x = 0; x < frame.info.width; x++)
      brightest = MAX (brightest, *sample_address (&frame, 0, x, y));
  }
  gst_video_frame_unmap (&frame);
  patch->frames++;
  patch->showing += brightest > SHOWS_ABOVE;
  patch->hidden_whole += brightest < HIDDEN_BELOW;
  return GST_PAD_PROBE_OK;
}

/* A leaky queue stores a leaked event on its source pad at once, ahead of whatever its own thread
 * is about to push. A serialized query waits for that thread, so no such event is left to leak. */
static GstPadProbeReturn
await_events (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  gboolean *has_events = data;

  if (!GST_IS_BUFFER (info->data)) {
    *has_events |= GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS ||
        GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT;
  } else if (*has_events) {
    g_autoptr (GstQuery) query = gst_query_new_drain ();

    *has_events = FALSE;
    gst_pad_query (pad, query);
  }
  return GST_PAD_PROBE_OK;
}

static void
leak_only_frames (gpointer element, gpointer unused)
{
  gint leaky = 0;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "leaky"))
    g_object_get (element, "leaky", &leaky, NULL);
  if (leaky)
    gst_pad_add_probe (GST_ELEMENT (element)->sinkpads->data,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, await_events,
        g_new0 (gboolean, 1), g_free);
}

/* Returns whether the awaited message came, and no error. */
static gboolean
await (Patch *patch, GstMessageType type)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (patch->pipeline),
        60 * GST_SECOND, type | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_autoptr (GError) error = NULL;

    fail_unless (message, "the pipeline hangs");
    if (GST_MESSAGE_TYPE (message) == type)
      return TRUE;
    gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      patch->error = g_strdup (error->message);
      return FALSE;
    }
    if (!patch->warning && g_str_has_prefix (GST_MESSAGE_SRC_NAME (message), "cudaredact"))
      patch->warning = g_strdup (error->message);
  }
}

void
patch_play (Patch *patch, const gchar *description)
{
  GstElement *pipeline = patch->pipeline = parse ("%s", description);
  g_autoptr (GstElement) second = gst_bin_get_by_name (GST_BIN (pipeline), "second");
  gboolean goes_on = TRUE;

  note_description (description);
  g_list_foreach (GST_BIN_CHILDREN (pipeline), leak_only_frames, NULL);
  gst_pad_add_probe (
      child (pipeline, "size")->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, paint, patch, NULL);
  gst_pad_add_probe (child (pipeline, "sink")->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH, inspect, patch, NULL);
  if (!patch->has_no_detector)
    g_signal_connect (child (pipeline, "detect"), "annotate", G_CALLBACK (detect), patch);
  if (second)
    g_signal_connect (second, "annotate", G_CALLBACK (find_nothing), NULL);

  if (patch->seeks) {
    /* The source's count of buffers would include those before the seek. */
    g_object_set (child (pipeline, "source"), "num-buffers", -1, NULL);
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    goes_on = await (patch, GST_MESSAGE_ASYNC_DONE);
    fail_unless (!goes_on ||
        gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
            5 * FRAME, GST_SEEK_TYPE_SET, (5 + PATCH_FRAMES) * FRAME));
  }
  if (goes_on) {
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    await (patch, GST_MESSAGE_EOS);
  }
  pipeline_free (pipeline);
  patch->pipeline = NULL;
}

void
patch_clear (Patch *patch)
{
  g_free (patch->error);
  g_free (patch->warning);
}

gboolean
can_build (const gchar *description)
{
  g_auto (GStrv) links = g_strsplit (description, "! ", -1);

  for (gchar **link = links; *link; link++) {
    g_autofree gchar *name = g_strndup (*link, strcspn (*link, " "));
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

    if (!factory && !strpbrk (name, "/."))
      return FALSE;
  }
  return TRUE;
}
