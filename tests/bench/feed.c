/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/feed.h"

#include <stdlib.h>

#include "tests/bench/order.h"

enum {
  MOST_FRAMES = 128,
  WARM_UP = 3, /* outputs. A GPU gets more, for its pools to fill. */
  GPU_WARM_UP = 40,
  LEAST_OUTPUTS = 3,
  TIMED_MICROSECONDS = 50000,
  GPU_ROUNDS =
      5, /* that share those. The driver can stall one, as it frees earlier rows' memory. */
  MOST_INPUTS = 2,
  MOVES = 32, /* values that a moving property goes through */
};

typedef struct {
  const Feed *feed;
  GstElement *pipeline, *element;
  GstPad *inputs[MOST_INPUTS];
  gint n_inputs, most_inputs;

  /* For the output's thread, until `is_done`. */
  gint outputs; /* of this round, from below 0 during the warm-up */
  gint rounds;
  gdouble started, times[GPU_ROUNDS];
  FeedResult result;
  gint is_done;
} Run;

const gchar *
variant_moving_property (const Variant *self)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make (self->element, NULL));
  guint count;
  g_autofree GParamSpec **all =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count && !self->moves; i++) {
    if (G_IS_PARAM_SPEC_DOUBLE (all[i]) && all[i]->flags & GST_PARAM_CONTROLLABLE)
      return all[i]->name;
  }
  return self->moves;
}

/* `format` may be NULL. One that CUDAMemory cannot hold stays on the GPU in the plugin's own pool.
 */
static gchar *
describe_frames (const Feed *self, const gchar *format)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("cudaresize");
  g_autofree gchar *text =
      g_strconcat ("video/x-raw(memory:CUDAMemory),format=", self->format, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  return g_strconcat ("video/x-raw",
      self->gpu && gst_element_factory_can_sink_any_caps (factory, caps) ? "(memory:CUDAMemory)"
                                                                         : "",
      format ? ",format=" : NULL, format, NULL);
}

/* NULL unless the element takes the frames. One that takes only mosaics gets GRAY8 as such. */
static GstCaps *
caps_for (const Feed *self, GstElement *element)
{
  g_autofree gchar *raw = describe_frames (self, self->format);
  const gchar *const choices[] = { raw,
    g_str_equal (self->format, "GRAY8") ? "video/x-bayer,format=rggb" : NULL, NULL };

  for (const gchar *const *choice = choices; *choice; choice++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (*choice);

    gst_caps_set_simple (caps, "width", G_TYPE_INT, self->width, "height", G_TYPE_INT, self->height,
        "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
    if (gst_element_factory_can_sink_any_caps (gst_element_get_factory (element), caps))
      return g_steal_pointer (&caps);
  }
  return NULL;
}

/* An idle cudaresize only offers its pool. */
static void
draw_frames (Feed *self)
{
  g_autofree gchar *caps = describe_frames (self, self->format);
  g_autofree gchar *description =
      g_strdup_printf ("benchsrc ! %s,width=%d,height=%d,framerate=30/1 ! cudaresize ! %s ! "
                       "appsink name=sink sync=false max-buffers=1",
          caps, self->width, self->height, caps);

  self->source = gst_parse_launch (description, NULL);
  self->frames = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  gst_element_set_state (self->source, GST_STATE_PLAYING);

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (self->source), "sink");
  for (gsize bytes = 0;
       self->frames->len < 2 || (bytes < FEED_ROTATED_BYTES && self->frames->len < MOST_FRAMES);) {
    g_autoptr (GstSample) sample = NULL;

    g_signal_emit_by_name (sink, "try-pull-sample", 60 * GST_SECOND, &sample);
    if (!sample)
      g_error ("no frame from %s", description);
    g_ptr_array_add (self->frames, gst_buffer_ref (gst_sample_get_buffer (sample)));
    bytes += gst_buffer_get_size (gst_sample_get_buffer (sample));
  }
}

void
feed_clear (Feed *self)
{
  g_clear_pointer (&self->frames, g_ptr_array_unref);
  if (self->source)
    gst_element_set_state (self->source, GST_STATE_NULL);
  gst_clear_object (&self->source);
}

static gboolean
is_passed_on (const Feed *feed, GstBuffer *output)
{
  for (guint i = 0; i < feed->frames->len; i++) {
    if (gst_buffer_peek_memory (feed->frames->pdata[i], 0) == gst_buffer_peek_memory (output, 0))
      return TRUE;
  }
  return FALSE;
}

static gdouble
time_when_done (const Feed *feed)
{
  if (feed->gpu)
    cuf_gpu_drain (feed->gpu, NULL);
  return bench_now ();
}

static GstPadProbeReturn
note_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *self = data;
  GstBuffer *output = GST_PAD_PROBE_INFO_BUFFER (info);
  const gint timed = self->outputs++, rounds = self->feed->gpu ? GPU_ROUNDS : 1;

  if (timed == 0)
    self->started = time_when_done (self->feed);
  if (timed < LEAST_OUTPUTS || (bench_now () - self->started) * rounds < TIMED_MICROSECONDS)
    return GST_PAD_PROBE_OK;
  self->times[self->rounds++] = (time_when_done (self->feed) - self->started) / timed;
  self->outputs = 0;
  if (self->rounds < rounds)
    return GST_PAD_PROBE_OK;
  qsort (self->times, rounds, sizeof *self->times, compare_doubles);
  self->result.time = self->times[rounds / 2];
  self->result.bytes = self->n_inputs * gst_buffer_get_size (self->feed->frames->pdata[0]) +
      (is_passed_on (self->feed, output) ? 0 : gst_buffer_get_size (output));
  g_atomic_int_set (&self->is_done, TRUE);
  return GST_PAD_PROBE_REMOVE;
}

static gboolean
add_input (GstElement *element, GstPad *pad, gpointer data)
{
  Run *self = data;
  GstPad *input = self->inputs[self->n_inputs++] =
      gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SRC));

  gst_pad_link_full (input, pad, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (input, TRUE);
  return self->n_inputs < self->most_inputs;
}

static void
start_inputs (Run *self, GstCaps *caps)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  for (gint i = 0; i < self->n_inputs; i++) {
    gst_pad_push_event (self->inputs[i], gst_event_new_stream_start ("feed"));
    gst_pad_push_event (self->inputs[i], gst_event_new_caps (caps));
    gst_pad_push_event (self->inputs[i], gst_event_new_segment (&segment));
  }
}

/* Each step is 2 for an integer, and a thousandth for a double. */
static void
move (GstElement *element, const gchar *property, gdouble start, guint number)
{
  const GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;
  const gdouble step = G_IS_PARAM_SPEC_DOUBLE (pspec) ? MAX (start, 1) / 1000 : 2;

  g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), start + step * (number % MOVES));
  g_object_set_property (G_OBJECT (element), property, &value);
}

static gboolean
push_frames (Run *self, gint n_regions, guint number)
{
  const Feed *feed = self->feed;

  for (gint input = 0; input < self->n_inputs; input++) {
    GstBuffer *frame = gst_buffer_copy (feed->frames->pdata[(number + input) % feed->frames->len]);

    GST_BUFFER_DURATION (frame) = GST_SECOND / 30;
    GST_BUFFER_PTS (frame) = number * GST_BUFFER_DURATION (frame);
    for (gint i = 0; i < n_regions; i++)
      gst_buffer_add_video_region_of_interest_meta (frame, "person",
          i % 5 * feed->width / 5 + number % MOVES, i / 5 * feed->height / 5, feed->width / 20,
          feed->height / 6)
          ->id = i;
    if (gst_pad_push (self->inputs[input], frame) != GST_FLOW_OK)
      return FALSE;
  }
  return TRUE;
}

/* Nobody reads the other messages, which would pile up. */
static GstBusSyncReply
keep_errors (GstBus *bus, GstMessage *message, gpointer unused)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
play (Run *self, const Variant *variant, const gchar *moving, GstCaps *caps)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  g_auto (GValue) start = G_VALUE_INIT;

  if (self->element->numsinkpads == 0)
    gst_object_unref (gst_element_request_pad_simple (self->element, "sink_%u"));
  gst_element_foreach_sink_pad (self->element, add_input, self);
  gst_pad_add_probe (GST_BASE_SINK_PAD (sink), GST_PAD_PROBE_TYPE_BUFFER, note_output, self, NULL);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), keep_errors, NULL, NULL);
  if (moving)
    g_object_get_property (G_OBJECT (self->element), moving, g_value_init (&start, G_TYPE_DOUBLE));
  if (gst_element_set_state (self->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    return;
  start_inputs (self, caps);
  for (guint number = 0; !g_atomic_int_get (&self->is_done); number++) {
    if (moving)
      move (self->element, moving, g_value_get_double (&start), number);
    if (!push_frames (self, variant->n_regions, number))
      return;
  }
}

/* Video stays in the memory that it came in. */
static gchar *
describe_output (const Feed *self, const Variant *variant)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (variant->element);
  g_autofree gchar *text = describe_frames (self, variant->out_format);
  g_autoptr (GstCaps) video = gst_caps_from_string (text);

  return gst_element_factory_can_src_any_caps (factory, video) ? g_steal_pointer (&text)
                                                               : g_strdup ("capsfilter");
}

FeedResult
feed_time (Feed *self, const Variant *variant, const gchar *moving)
{
  g_autofree gchar *out = describe_output (self, variant);
  g_autofree gchar *description =
      g_strdup_printf ("%s name=element %s ! %s ! fakesink name=sink async=false", variant->element,
          variant->properties, out);
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (description, NULL));
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), "element");
  g_autoptr (GstCaps) caps = caps_for (self, element);
  Run run = { self, pipeline, element, .most_inputs = variant->has_one_input ? 1 : MOST_INPUTS,
    .outputs = self->gpu ? -GPU_WARM_UP : -WARM_UP };

  if (!caps)
    return run.result;
  if (!self->frames)
    draw_frames (self);
  play (&run, variant, moving, caps);

  g_autoptr (GstMessage) message = gst_bus_pop (GST_ELEMENT_BUS (pipeline));
  g_autoptr (GError) error = NULL;
  gst_element_set_state (pipeline, GST_STATE_NULL);
  for (gint i = 0; i < run.n_inputs; i++)
    gst_object_unref (run.inputs[i]);
  if (message)
    gst_message_parse_error (message, &error, NULL);
  run.result.fault = error ? g_strdup (error->message) : NULL;
  return run.result;
}
