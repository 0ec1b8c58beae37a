/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* track-bench WIDTH HEIGHT FRAMES-A-SECOND <DETECTIONS >TRACKS
 *
 * Sends rows of frame, left, top, width, height and score through cudatrack, and prints each row's
 * id. The last line is the element's median time for a frame, in microseconds. */
#include <gst/video/video.h>
#include <stdio.h>

typedef struct {
  gint frame;
  gint box[4];
  gdouble score;
} Row;

static GstBuffer *output;

static GstFlowReturn
keep (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  output = buffer;
  return GST_FLOW_OK;
}

static gboolean
read_row (Row *row)
{
  gchar line[256], *at = line;

  if (!fgets (line, sizeof line, stdin))
    return FALSE;
  row->frame = (gint) g_ascii_strtod (at, &at);
  for (gint i = 0; i < 4; i++)
    row->box[i] = (gint) g_ascii_strtod (at, &at);
  row->score = g_ascii_strtod (at, NULL);
  return TRUE;
}

static void
print_tracks (GstBuffer *frame)
{
  GstMeta *meta;

  for (gpointer state = NULL; (meta = gst_buffer_iterate_meta_filtered (
                                   frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    const GstStructure *details = gst_video_region_of_interest_meta_get_param (
        (GstVideoRegionOfInterestMeta *) meta, "details");
    guint64 id = 0;

    if (details)
      gst_structure_get_uint64 (details, "track-id", &id);
    printf ("%" G_GUINT64_FORMAT "\n", id);
  }
}

static gint
by_value (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 4)
    g_error ("usage: track-bench WIDTH HEIGHT FRAMES-A-SECOND");

  g_autoptr (GstElement) tracker =
      gst_object_ref_sink (gst_element_factory_make ("cudatrack", NULL));
  g_autoptr (GstPad) in = gst_element_get_static_pad (tracker, "sink"),
                     out = gst_element_get_static_pad (tracker, "src"),
                     sink = gst_object_ref_sink (gst_pad_new ("sink", GST_PAD_SINK));
  g_autofree gchar *text = g_strdup_printf ("video/x-raw,width=%s,height=%s", argv[1], argv[2]);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  GstSegment segment;
  Row row;

  gst_pad_set_chain_function (sink, keep);
  gst_pad_set_active (sink, TRUE);
  gst_pad_link (out, sink);
  gst_element_set_state (tracker, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (in, gst_event_new_stream_start ("bench"));
  gst_pad_send_event (in, gst_event_new_caps (caps));
  gst_pad_send_event (in, gst_event_new_segment (&segment));
  for (gboolean has_row = read_row (&row); has_row;) {
    GstBuffer *frame = gst_buffer_new ();

    GST_BUFFER_PTS (frame) = (GstClockTime) (times->len * 1e9 / g_ascii_strtod (argv[3], NULL));
    for (; has_row && row.frame <= (gint) times->len; has_row = read_row (&row))
      gst_video_region_of_interest_meta_add_param (
          gst_buffer_add_video_region_of_interest_meta (
              frame, "object", row.box[0], row.box[1], row.box[2], row.box[3]),
          gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, row.score, NULL));

    const GstClockTime start = gst_util_get_timestamp ();
    if (gst_pad_chain (in, frame) != GST_FLOW_OK)
      g_error ("cudatrack refused a frame");
    g_array_append_vals (
        times, &(gdouble){ (gdouble) (gst_util_get_timestamp () - start) / 1e3 }, 1);
    print_tracks (output);
    gst_buffer_unref (output);
  }
  gst_element_set_state (tracker, GST_STATE_NULL);
  g_array_sort (times, by_value);
  printf ("%.1f\n", times->len ? g_array_index (times, gdouble, times->len / 2) : 0);
  return 0;
}
