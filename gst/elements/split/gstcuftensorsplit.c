/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensorsplit: a tensor's frames back on their streams, with what a model found in them. */
#include "gst/elements/split/gstcuftensorsplit.h"

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufcore.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/split/gstcufannotate.h"
#include "gst/elements/split/gstcufbranch.h"
#include "gst/elements/split/gstcufmodellatency.h"
#include "gst/elements/split/gstcufrows.h"
#include "gst/elements/split/gstcufsender.h"
#include "gst/elements/split/gstcufsharedlatency.h"
#include "gst/tensor/gstcufexport.h"
#include "gst/tensor/gstcufstreams.h"

#define NO_FLOW_YET GST_FLOW_CUSTOM_SUCCESS
#define FIELD(name) GST_CUF_FIELD (Settings, name)

typedef struct {
  GstCufText *class_names, *class_names_file;
} Settings;

typedef struct {
  GstElementClass parent_class;
  GstCufCoreClass core;
} GstCufTensorSplitClass;

#define GST_CUF_TENSOR_SPLIT(object) ((GstCufTensorSplit *) (object))

typedef struct {
  GstElement parent;
  GstPad *sinkpad;
  GstCufCore core;
  GstCufSharedLatency upstream_latency;
  GstCufExamine examine; /* or NULL */
  gpointer examine_data;

  /* Under the object lock. */
  guint next_stream;
  guint32 last_seek, last_latency; /* the sequence numbers of the last events that succeeded */
  GstCufModelLatency model_latency;

  /* The rest, and the branches, are for its job, or for the streaming thread while it is idle. */
  GstCufSender sender;
  GstClockTime model_time; /* of the current batch */
  guint quiet_rows;        /* for gst_cuf_warn_once() */
} GstCufTensorSplit;

/* A tensor that the model has been given. */
typedef struct {
  GstCufTensorContents *contents;
  GstClockTime pts, model_time;
  GstCufFindings findings;
} Examined;

GType gst_cuf_tensor_split_get_type (void);
G_DEFINE_TYPE (GstCufTensorSplit, gst_cuf_tensor_split, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    cudatensorsplit, "cudatensorsplit", GST_RANK_NONE, gst_cuf_tensor_split_get_type ());

static GBytes *
class_names_of (const Settings *settings)
{
  return gst_cuf_text_bytes (
      settings->class_names ? settings->class_names : settings->class_names_file);
}

static gboolean
validate (gpointer unused, gconstpointer values, GstCufComplaint *complaint)
{
  const Settings *settings = values;

  return !settings->class_names || !settings->class_names_file ||
      gst_cuf_complain (complaint, FIELD (class_names) | FIELD (class_names_file),
          "class-names and class-names-file are both set; unset one");
}

static GstClockTime
time_since (GstCufTensorSplit *self, GstClockTime start)
{
  const GstClockTime end = gst_element_get_current_clock_time (GST_ELEMENT (self));

  return GST_CLOCK_TIME_IS_VALID (end) && end > start ? end - start : 0;
}

/* Takes the tensor. */
static GstFlowReturn
run_model (GstCufTensorSplit *self, GstBuffer *tensor, Examined *examined)
{
  const GstClockTime start = gst_element_get_current_clock_time (GST_ELEMENT (self));
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->examine)
    flow = self->examine (self->examine_data, tensor, examined->contents, &examined->findings);
  else
    gst_cuf_annotate (self->sinkpad, tensor, examined->contents,
        class_names_of (self->core.settings.active->data), &examined->findings);
  gst_buffer_unref (tensor);
  examined->model_time = time_since (self, start);
  return flow;
}

void
gst_cuf_tensor_split_set_model (GstElement *split, GstCufExamine examine, gpointer data)
{
  GST_CUF_TENSOR_SPLIT (split)->examine = examine;
  GST_CUF_TENSOR_SPLIT (split)->examine_data = data;
}

static void
update_model_latency (GstCufTensorSplit *self)
{
  GST_OBJECT_LOCK (self);
  const gboolean has_changed = gst_cuf_model_latency_note (&self->model_latency, self->model_time);
  GST_OBJECT_UNLOCK (self);

  if (has_changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static void
unref_branch (gpointer branch)
{
  if (branch)
    gst_object_unref (branch);
}

/* The branch of each frame, or NULL where nobody has asked for the stream. */
static GPtrArray *
begin_frames (GstCufTensorSplit *self, const GstCufTensorContents *contents,
    const GstCufExamination *examination)
{
  GPtrArray *branches = g_ptr_array_new_with_free_func (unref_branch);
  g_autofree struct {
    const GstCufListedSlot *first;
    gint count;
  } *slots = g_malloc0_n (contents->frames->len, sizeof *slots);

  for (guint i = 0; i < contents->slots->len; i++) {
    const GstCufListedSlot *slot = &g_array_index (contents->slots, GstCufListedSlot, i);

    if (slots[slot->frame].count++ == 0)
      slots[slot->frame].first = slot;
  }
  for (guint i = 0; i < contents->frames->len; i++) {
    const GstCufListedFrame *frame = &g_array_index (contents->frames, GstCufListedFrame, i);
    GstPad *pad = gst_cuf_stream_get_pad (GST_ELEMENT (self), GST_PAD_SRC, frame->stream);

    if (pad)
      gst_cuf_branch_begin (
          GST_CUF_BRANCH (pad), frame, slots[i].first, slots[i].count, examination);
    g_ptr_array_add (branches, pad);
  }
  return branches;
}

static void
add_sighting (gpointer branches, gint frame, GstCufSighting *sighting)
{
  GstCufBranch *branch = g_ptr_array_index ((GPtrArray *) branches, frame);

  if (branch && sighting)
    gst_cuf_branch_add_sighting (branch, sighting);
  else if (branch)
    gst_cuf_branch_add_fault (branch, "the model gave a bad row for it");
  else if (sighting)
    g_clear_pointer (&sighting->points, g_array_unref);
}

static void
hand_out_note (GstCufSlotNote *note, GstCufBranch *branch, GstSample **sample)
{
  if (note->attribute.name || note->attribute.embedding)
    gst_cuf_branch_add_attribute (branch, &note->attribute);
  if (note->fault)
    gst_cuf_branch_add_fault (branch, note->fault);
  if (note->replacement) {
    gst_sample_unref (*sample);
    *sample = g_steal_pointer (&note->replacement);
  }
}

/* Takes the contents. It lets go of them first, so that the frames can be annotated in place. */
static void
send_frames (GstCufTensorSplit *self, GstCufTensorContents *contents, GstCufFindings *findings)
{
  const GstCufExamination examination = { findings->is_of_detector ? self : NULL, findings->fault,
    findings->given_names, contents->is_of_regions, contents->labels };
  g_autoptr (GPtrArray) branches = begin_frames (self, contents, &examination);
  CufError fault = { 0 };

  gst_cuf_rows_read (findings, contents, add_sighting, branches, &fault);
  gst_cuf_warn_once (self, &self->quiet_rows, &fault);

  const gboolean is_live = contents->is_live;
  g_autofree GstSample **samples = g_new (GstSample *, branches->len);
  for (guint i = 0; i < branches->len; i++)
    samples[i] = branches->pdata[i]
        ? gst_sample_ref (g_array_index (contents->frames, GstCufListedFrame, i).sample)
        : NULL;
  for (guint i = 0; findings->notes && i < findings->notes->len; i++) {
    GstCufSlotNote *note = &g_array_index (findings->notes, GstCufSlotNote, i);

    if (branches->pdata[note->frame])
      hand_out_note (note, branches->pdata[note->frame], &samples[note->frame]);
  }
  gst_cuf_tensor_contents_unref (contents);
  for (guint i = 0; i < branches->len; i++) {
    if (branches->pdata[i])
      gst_cuf_branch_finish (branches->pdata[i], samples[i], is_live);
  }
}

static gboolean
end_branch_batch (GstElement *element, GstPad *pad, gpointer running_time)
{
  gst_cuf_branch_end_batch (GST_CUF_BRANCH (pad), *(GstClockTime *) running_time);
  return TRUE;
}

static void
end_batch (GstCufTensorSplit *self, GstClockTime pts)
{
  GstClockTime running_time = gst_cuf_stream_running_time (self->sinkpad, pts);

  self->model_time = 0;
  gst_element_foreach_src_pad (GST_ELEMENT (self), end_branch_batch, &running_time);
}

/* Takes what was examined. */
static void
finish_tensor (gpointer job, gpointer data)
{
  GstCufTensorSplit *self = data;
  g_autofree Examined *examined = job;
  g_auto (GstCufFindings) findings = examined->findings;
  const gboolean ends_batch = examined->contents->ends_batch;

  self->model_time += examined->model_time;
  if (findings.awaits_rows) {
    const GstClockTime start = gst_element_get_current_clock_time (GST_ELEMENT (self));

    gst_cuf_annotate_collect (GST_ELEMENT (self), &findings);
    self->model_time += time_since (self, start);
  }
  if (ends_batch && examined->contents->is_live)
    update_model_latency (self);
  send_frames (self, examined->contents, &findings);
  if (ends_batch)
    end_batch (self, examined->pts);
}

static GstCufBranchQueue *
queue_of (GstPad *pad)
{
  return gst_cuf_branch_get_queue (GST_CUF_BRANCH (pad));
}

/* One branch that ends, fails, flushes or is unlinked must not stop the others. */
static gboolean
combine_flow (GstElement *element, GstPad *pad, gpointer data)
{
  const GstFlowReturn flow = gst_cuf_branch_queue_last_flow (queue_of (pad));
  GstFlowReturn *combined = data;

  *combined = *combined == NO_FLOW_YET || *combined == flow ? flow : GST_FLOW_OK;
  return *combined != GST_FLOW_OK;
}

static GstFlowReturn
combine_flows (GstCufTensorSplit *self)
{
  GstFlowReturn flow = NO_FLOW_YET;

  gst_element_foreach_src_pad (GST_ELEMENT (self), combine_flow, &flow);
  if (GST_PAD_IS_FLUSHING (self->sinkpad))
    return GST_FLOW_FLUSHING;
  return flow == NO_FLOW_YET || flow == GST_FLOW_FLUSHING ? GST_FLOW_OK : flow;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *tensor)
{
  GstCufTensorSplit *self = GST_CUF_TENSOR_SPLIT (parent);
  CufError fault = { 0 };
  GstCufTensorContents *contents = gst_cuf_core_replan (&self->core, FALSE, &fault)
      ? gst_cuf_tensor_meta_read (tensor, &fault)
      : NULL;

  if (!contents) {
    gst_buffer_unref (tensor);
    return gst_cuf_core_drop_frame (&self->core, &fault);
  }
  gst_cuf_settings_note_frame (&self->core.settings);
  gst_cuf_core_note_good_frame (&self->core);

  Examined examined = { contents, GST_BUFFER_PTS (tensor) };
  const GstFlowReturn flow = run_model (self, tensor, &examined);
  gst_cuf_sender_await (&self->sender);
  if (flow != GST_FLOW_OK) {
    gst_cuf_findings_clear (&examined.findings);
    gst_cuf_tensor_contents_unref (contents);
    return flow;
  }

  Examined *job = g_memdup2 (&examined, sizeof examined);
  if (examined.findings.awaits_rows)
    gst_cuf_sender_start (&self->sender, job);
  else
    finish_tensor (job, self);
  return combine_flows (self);
}

static gboolean
reset_branch (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_cuf_branch_reset (GST_CUF_BRANCH (pad));
  return TRUE;
}

static gboolean
close_branch (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_cuf_branch_queue_close (queue_of (pad));
  return TRUE;
}

static gboolean
send_event (GstElement *element, GstPad *pad, gpointer event)
{
  gst_cuf_branch_queue_post (
      queue_of (pad), (GstCufBranchItem){ .event = gst_event_ref (event) }, FALSE);
  return TRUE;
}

/* Sticky events are the tensors' own. Those of a stream come with its frames. */
static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstElement *element = GST_ELEMENT (parent);
  g_autoptr (GstEvent) taken = event;
  g_autoptr (GstSample) before = NULL;
  g_autoptr (GstEvent) own = NULL;
  GstClockTime pts;
  guint stream;

  if (GST_EVENT_IS_SERIALIZED (event))
    gst_cuf_sender_await (&GST_CUF_TENSOR_SPLIT (parent)->sender);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START)
    gst_element_foreach_src_pad (element, close_branch, NULL);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cuf_core_flush (&GST_CUF_TENSOR_SPLIT (parent)->core);
    gst_element_foreach_src_pad (element, reset_branch, NULL);
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP || !GST_EVENT_IS_SERIALIZED (event))
    return gst_pad_event_default (pad, parent, g_steal_pointer (&taken));

  if (gst_cuf_stream_end_parse (event, &stream) ||
      gst_cuf_stream_event_parse (event, &stream, &before, &own)) {
    g_autoptr (GstPad) branch = gst_cuf_stream_get_pad (element, GST_PAD_SRC, stream);

    if (branch)
      gst_cuf_branch_queue_post (queue_of (branch),
          (GstCufBranchItem){ .event = own ? gst_event_ref (own) : gst_event_new_eos (),
              .before_event = g_steal_pointer (&before) },
          FALSE);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &pts, NULL);
    end_batch (GST_CUF_TENSOR_SPLIT (parent), pts);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS || !GST_EVENT_IS_STICKY (event)) {
    gst_element_foreach_src_pad (element, send_event, event);
  }
  return TRUE;
}

/* An idle sender holds no tensor, so there is nothing more to drain. */
static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_IS_SERIALIZED (query))
    gst_cuf_sender_await (&GST_CUF_TENSOR_SPLIT (parent)->sender);
  return GST_QUERY_TYPE (query) == GST_QUERY_DRAIN ||
      gst_cuf_stream_answer_query (GST_ELEMENT (parent), GST_PAD_SRC, query) ||
      gst_cuf_stream_list_branches (GST_ELEMENT (parent), query) ||
      gst_pad_query_default (pad, parent, query);
}

/* Such an event comes from each branch. Every repeat would go to all cameras, and GStreamer 1.22's
 * aggregator would leak that of a seek. */
static gboolean
push_once (GstCufTensorSplit *self, GstEvent *event, guint32 *last)
{
  g_autoptr (GstEvent) taken = event;
  const guint32 number = gst_event_get_seqnum (event);

  GST_OBJECT_LOCK (self);
  const gboolean is_repeat = number == *last;
  GST_OBJECT_UNLOCK (self);

  if (!is_repeat && !gst_pad_push_event (self->sinkpad, g_steal_pointer (&taken)))
    return FALSE;
  GST_OBJECT_LOCK (self);
  *last = number;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

/* What concerns one stream alone would reach all cameras. */
static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCufTensorSplit *self = GST_CUF_TENSOR_SPLIT (parent);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_SEEK || type == GST_EVENT_LATENCY)
    return push_once (self, event, type == GST_EVENT_SEEK ? &self->last_seek : &self->last_latency);
  gst_event_unref (event);
  return type == GST_EVENT_RECONFIGURE;
}

/* There is no upper limit, since a live branch never holds a camera up. */
static gboolean
query_latency (GstCufTensorSplit *self, GstPad *pad, GstQuery *query)
{
  GstClockTime least;
  gboolean is_live;

  if (!gst_cuf_shared_latency_query (&self->upstream_latency, self->sinkpad, pad, &is_live, &least))
    return FALSE;
  GST_OBJECT_LOCK (self);
  gst_query_set_latency (query, is_live, least + self->model_latency.latency, GST_CLOCK_TIME_NONE);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return query_latency (GST_CUF_TENSOR_SPLIT (parent), pad, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_pad_query_default (pad, parent, query);

  g_autoptr (GstCaps) supported = gst_pad_get_pad_template_caps (pad);
  gst_cuf_stream_relay_caps_query (GST_CUF_TENSOR_SPLIT (parent)->sinkpad, pad, supported, query);
  return TRUE;
}

/* Deactivating a pad must also wake a tensor that waits for room in its queue. */
static gboolean
activate_branch (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean is_active)
{
  return is_active || close_branch (NULL, pad, NULL);
}

/* GstElement has checked a name against the template. */
static GstPad *
request_new_pad (GstElement *element, GstPadTemplate *templ, const gchar *name, const GstCaps *caps)
{
  GstCufTensorSplit *self = GST_CUF_TENSOR_SPLIT (element);

  GST_OBJECT_LOCK (self);
  const guint stream = name && !strchr (name, '%')
      ? (guint) g_ascii_strtoull (name + strlen ("src_"), NULL, 10)
      : self->next_stream;
  self->next_stream = MAX (self->next_stream, stream + 1);
  GST_OBJECT_UNLOCK (self);

  g_autoptr (GstPad) taken = gst_cuf_stream_get_pad (element, GST_PAD_SRC, stream);
  if (taken)
    return NULL;

  g_autofree gchar *own_name = g_strdup_printf ("src_%u", stream);
  GstPad *pad = gst_pad_new_from_template (templ, own_name);
  gst_pad_set_activatemode_function (pad, activate_branch);
  gst_pad_set_event_function (pad, src_event);
  gst_pad_set_query_function (pad, src_query);
  return gst_element_add_pad (element, pad) ? pad : NULL;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  close_branch (element, pad, NULL);
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

static void
stop (GstElement *element)
{
  GstCufTensorSplit *self = GST_CUF_TENSOR_SPLIT (element);

  gst_cuf_sender_await (&self->sender);
  gst_element_foreach_src_pad (element, reset_branch, NULL);
  GST_OBJECT_LOCK (self);
  self->model_latency = (GstCufModelLatency){ 0 };
  GST_OBJECT_UNLOCK (self);
  self->model_time = self->quiet_rows = 0;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufSettings *settings = &GST_CUF_TENSOR_SPLIT (object)->core.settings;
  g_autoptr (GstCufValues) coming = NULL;

  gst_cuf_settings_set_property (settings, id, value);

  g_autoptr (GstCufValues) current = gst_cuf_settings_snapshot (settings, &coming);
  gst_cuf_detector_set_names (
      GST_ELEMENT (object), class_names_of ((coming ? coming : current)->data));
}

static void
clear (GstElement *element)
{
  gst_cuf_shared_latency_clear (&GST_CUF_TENSOR_SPLIT (element)->upstream_latency);
  gst_cuf_sender_clear (&GST_CUF_TENSOR_SPLIT (element)->sender);
}

static void
gst_cuf_tensor_split_class_init (GstCufTensorSplitClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) tensors = gst_caps_from_string (GST_CUF_TENSOR_CAPS);
  static const GstCufFormats *formats;

  gst_cuf_core_class_init (&klass->core, klass, G_STRUCT_OFFSET (GstCufTensorSplit, core));
  klass->core.schema.size = sizeof (Settings);
  klass->core.validate = validate;
  klass->core.stop = stop;
  klass->core.clear = clear;
  gst_cuf_core_class_add (klass, FIELD (class_names),
      g_param_spec_string ("class-names", "Class names",
          "The names of the classes from 0 up: between commas, one a line, or as JSON. Any other "
          "is named by its number",
          NULL, GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_class_names;
  gst_cuf_core_class_add (klass, FIELD (class_names_file),
      g_param_spec_string ("class-names-file", "Class names file",
          "A file that holds class-names, or a model's config.json or data.yaml", NULL,
          GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_class_names_file;
  G_OBJECT_CLASS (klass)->set_property = set_property;
  gst_cuf_annotate_install_signals (element_class);
  gst_cuf_export_install_signal (element_class);

  gst_element_class_set_static_metadata (element_class, "CUDA tensor splitter",
      "Demuxer/Video/Tensor",
      "Puts the frames of cudatensor's batches back on their streams, with a model's regions",
      GST_CUF_AUTHOR);
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, tensors));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype ("src_%u", GST_PAD_SRC, GST_PAD_REQUEST,
          formats->with_cuda_memory, gst_cuf_branch_get_type ()));
  gst_type_mark_as_plugin_api (gst_cuf_branch_get_type (), 0);
}

static void
gst_cuf_tensor_split_init (GstCufTensorSplit *self)
{
  gst_cuf_shared_latency_init (&self->upstream_latency);
  gst_cuf_sender_init (&self->sender, finish_tensor, self);
  gst_cuf_detector_set_names (GST_ELEMENT (self), NULL);
  self->sinkpad =
      gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
}
