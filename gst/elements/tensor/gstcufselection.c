/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcufselection.h"

#include "gst/tensor/gstcufstreams.h"

/* Generous for a decodebin that has yet to find its video. */
#define PAD_PATIENCE (5 * G_TIME_SPAN_SECOND)
#define PAD_POLL_INTERVAL (5 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GstClockTime horizon;
  gboolean in_step;
  GArray *selection;
} Selecting;

static gboolean
find_earliest (GstElement *element, GstPad *pad, gpointer data)
{
  GstCufArrival *earliest = data, arrival;

  if (gst_cuf_tensor_pad_peek (GST_CUF_TENSOR_PAD (pad), &arrival)) {
    earliest->wait_start = MIN (earliest->wait_start, arrival.wait_start);
    earliest->running_time = MIN (earliest->running_time, arrival.running_time);
    earliest->end_time = MIN (earliest->end_time, arrival.end_time);
    g_clear_pointer (&arrival.sample, gst_sample_unref);
  }
  return TRUE;
}

GstCufArrival
gst_cuf_selection_earliest (GstElement *element)
{
  GstCufArrival earliest = { NULL, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };

  gst_element_foreach_sink_pad (element, find_earliest, &earliest);
  return earliest;
}

/* A gap that waits keeps the aggregator from waiting for its pad. A first frame never does, since
 * no sink plays until each has had one. */
static gboolean
is_due (const Selecting *selecting, GstCufTensorPad *pad)
{
  GstCufArrival next;

  if (!gst_cuf_tensor_pad_peek (pad, &next))
    return FALSE;

  g_autoptr (GstSample) frame = next.sample;
  return !GST_CLOCK_TIME_IS_VALID (next.running_time) || next.running_time < selecting->horizon ||
      (frame && !(selecting->in_step && gst_cuf_tensor_pad_has_started (pad)));
}

static gboolean
take_arrival (GstElement *element, GstPad *pad, gpointer data)
{
  const Selecting *selecting = data;
  GstCufSelected selected = { GST_CUF_TENSOR_PAD (pad) };

  if (is_due (selecting, selected.pad) &&
      gst_cuf_tensor_pad_take (selected.pad, &selected.arrival)) {
    gst_object_ref (pad);
    g_array_append_val (selecting->selection, selected);
  }
  return TRUE;
}

static void
selected_clear (gpointer selected)
{
  gst_cuf_arrival_clear (&((GstCufSelected *) selected)->arrival);
  gst_object_unref (((GstCufSelected *) selected)->pad);
}

static gint
by_stream (gconstpointer a, gconstpointer b)
{
  const guint first = gst_cuf_stream_of_pad (GST_PAD (((const GstCufSelected *) a)->pad)),
              second = gst_cuf_stream_of_pad (GST_PAD (((const GstCufSelected *) b)->pad));

  return (first > second) - (first < second);
}

GArray *
gst_cuf_selection_take (GstElement *element, GstClockTime horizon, gboolean in_step)
{
  Selecting selecting = { horizon, in_step, g_array_new (FALSE, FALSE, sizeof (GstCufSelected)) };

  g_array_set_clear_func (selecting.selection, selected_clear);
  gst_element_foreach_sink_pad (element, take_arrival, &selecting);
  g_array_sort (selecting.selection, by_stream);
  return selecting.selection;
}

/* A decodebin asks for its pad only once it has a stream. Were the other files to start before,
 * they would fill their branches, whose sinks wait for that stream's, and nothing would move. */
void
gst_cuf_selection_await_pads (GstAggregator *self)
{
  g_autoptr (GArray) streams = gst_cuf_stream_query_branches (self->srcpad);
  const gint64 deadline = g_get_monotonic_time () + PAD_PATIENCE;

  for (guint i = 0; streams && i < streams->len && !GST_PAD_IS_FLUSHING (self->srcpad);) {
    const guint stream = g_array_index (streams, guint, i);
    g_autoptr (GstPad) pad = gst_cuf_stream_get_pad (GST_ELEMENT (self), GST_PAD_SINK, stream);
    CufError warning = { 0 };

    if (!pad && g_get_monotonic_time () < deadline) {
      g_usleep (PAD_POLL_INTERVAL);
      continue;
    }
    if (!pad) {
      cuf_error_set (&warning, CUF_ERROR_INVALID,
          "the splitter has src_%u, but nothing is linked to sink_%u here", stream, stream);
      gst_cuf_post (self, GST_MESSAGE_WARNING, &warning);
    }
    i++;
  }
}
