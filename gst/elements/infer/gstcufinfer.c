/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudainfer: runs an ONNX model on any number of streams.
 *
 * It is a bin of cudatensor, a queue and cudatensorsplit, which calls the model. A change of
 * properties makes a new model on the application's thread, while the old one goes on. cudatensor
 * takes it up between two batches, and each tensor carries the model that it was made for. */
#include <gst/base/base.h>

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/infer/gstcufexaminer.h"
#include "gst/elements/infer/gstcufinferpads.h"
#include "gst/elements/split/gstcuftensorsplit.h"
#include "gst/elements/tensor/gstcuftensorpad.h"
#include "gst/meta/gstcufexamination.h"
#include "kernels/decode/decode.h"

#define PLAN_LOCK_SCOPE(self) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) plan_locker = \
      g_rec_mutex_locker_new (&(self)->plan_lock)

/* Three runs can be under way, and the wait for them must not look like a batch that is stuck. */
#define LONGEST_OVERLAPPED_RUN (GST_CUF_PACE_PATIENCE / 8)

enum {
  PROP_LATENCY = GST_CUF_BACKEND_N_PROPERTIES + 1,
  PROP_DROPPED
};

typedef struct {
  GstBinClass parent_class;
  GstCufCoreClass core;
} GstCufInferClass;

#define GST_CUF_INFER(object) ((GstCufInfer *) (object))

typedef struct {
  GstBin parent;
  GstCufCore core;
  GstElement *tensor, *split; /* held, since a bin lets go of its children before its pads */

  /* Whoever holds this lock stands for the core's streaming thread. */
  GRecMutex plan_lock;
  GstCufFields chosen;    /* the properties that the user has set */
  GstCufModel *candidate; /* for the values that were last found good */

  GstCufModel *latest;  /* written under both that lock and the object's; NULL unless started */
  GstCufModel *current; /* for cudatensor's thread */
  GstCufExaminer examiner;
  gint was_quick; /* atomic: the last tensor took at most LONGEST_OVERLAPPED_RUN */
} GstCufInfer;

GType gst_cuf_infer_get_type (void);
G_DEFINE_TYPE (GstCufInfer, gst_cuf_infer, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE (cudainfer, "cudainfer", GST_RANK_NONE, gst_cuf_infer_get_type ());

static G_DEFINE_QUARK (GstCufModel, model);

static GstCufModel *
get_latest (GstCufInfer *self)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (self));

  return self->latest ? g_atomic_rc_box_acquire (self->latest) : NULL;
}

/* Takes the model, which may be NULL. */
static void
set_latest (GstCufInfer *self, GstCufModel *model)
{
  G_GNUC_UNUSED g_autoptr (GstCufModel) before = self->latest;

  GST_OBJECT_LOCK (self);
  self->latest = model;
  GST_OBJECT_UNLOCK (self);
}

/* A decodebin asks for its sink pad late. */
static gint
count_streams (GstElement *element)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));

  return MAX (element->numsinkpads, element->numsrcpads);
}

static gboolean
can_follow (const GstCufModel *last, const GstCufModel *next, CufError *error)
{
  return !last || last->card.task == next->card.task ||
      cuf_invalid (error, "the task cannot change while playing");
}

/* Only loading a model shows whether the values are good. */
static gboolean
validate (gpointer data, gconstpointer settings, GstCufComplaint *complaint)
{
  GstCufInfer *self = data;
  const GstCufValues values = { &self->core.klass->schema, (gpointer) settings };
  g_autoptr (GstCufModel) model =
      gst_cuf_model_new (&(GstCufModelRequest){ &values, self->chosen, self->core.backend.device,
                             count_streams (data), self->latest },
          &complaint->error);

  g_clear_pointer (&self->candidate, gst_cuf_model_unref);
  if (model && can_follow (self->latest, model, &complaint->error)) {
    self->candidate = g_steal_pointer (&model);
    return TRUE;
  }
  if (self->latest) {
    complaint->fields = gst_cuf_values_compare (&values, self->latest->given);
    self->chosen = self->latest->chosen;
    /* A property was set to its default, which the core does not see as a change. */
    if (!complaint->fields)
      gst_cuf_warn (
          self, complaint->error, "%s; keeping the last good value", complaint->error.message);
  }
  return FALSE;
}

static gboolean
plan (GstElement *element, gconstpointer settings, GstCufNotices *notices, CufError *error)
{
  GstCufInfer *self = GST_CUF_INFER (element);

  if (self->candidate)
    set_latest (self, g_steal_pointer (&self->candidate));
  if (self->latest->session->drawback.kind != CUF_ERROR_NONE)
    *gst_cuf_notices_next (notices) = self->latest->session->drawback;

  /* cudaredact then refuses labels behind a model that finds nothing, unless that follows a
   * detector. */
  g_autoptr (GBytes) none = gst_cuf_names_new (NULL, 0, FALSE);
  if (self->latest->card.task == GST_CUF_TASK_DETECT)
    gst_cuf_detector_set_names (self->split, self->latest->wanted_names);
  else if (!self->latest->settings->tensor.takes_regions)
    gst_cuf_detector_set_names (self->split, none);
  else
    gst_cuf_detector_unset (self->split);
  return TRUE;
}

/* Gives cudatensor the latest model's properties. */
static void
take_up_latest (GstCufInfer *self)
{
  g_autoptr (GstCufModel) model = get_latest (self);

  if (model == self->current)
    return;
  GST_CUF_FOR_EACH_FIELD (field, model->values->schema) {
    g_auto (GValue) value = G_VALUE_INIT;

    if (field->id & GST_CUF_INFER_TENSOR_FIELDS) {
      gst_cuf_values_get (model->values, field, g_value_init (&value, field->pspec->value_type));
      g_object_set_property (G_OBJECT (self->tensor), field->pspec->name, &value);
    }
  }

  /* The session pads its own runs, so tensors need no spare slots, and hold whole runs. */
  const GstCufTensorSettings *tensor = &model->settings->tensor;
  g_object_set (self->tensor, "batch-size", 0, "max-batch-size",
      MAX (tensor->max_batch_size / tensor->batch_size, 1) * tensor->batch_size, NULL);
  g_clear_pointer (&self->current, gst_cuf_model_unref);
  self->current = g_steal_pointer (&model);
}

static void
begin_batch (GstAggregator *tensor, GstSegment *segment, GstClockTime pts, GstClockTime dts,
    GstClockTime duration, GstStructure *info, GstCufInfer *self)
{
  gst_cuf_sync_values (self, segment, pts);
  gst_cuf_settings_note_frame (&self->core.settings);
  take_up_latest (self);
}

/* The queue lets a file's next batch be made during a run. A camera's would only grow stale there,
 * so its thread waits for the run, unless the next frames are already growing stale on their pads.
 * Then making them during the run is what lets it catch up. */
static GstPadProbeReturn
send_tensor (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCufInfer *self = data;
  GstBuffer *tensor = GST_PAD_PROBE_INFO_BUFFER (info);
  GstCufTensorContents *contents = gst_cuf_tensor_meta_read (tensor, NULL);
  const gboolean waits = contents->is_live && contents->ends_batch &&
      !(contents->has_backlog && g_atomic_int_get (&self->was_quick));

  gst_cuf_tensor_contents_unref (contents);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (tensor), model_quark (),
      g_atomic_rc_box_acquire (self->current), (GDestroyNotify) gst_cuf_model_unref);
  if (!waits)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstPad) queue = gst_pad_get_peer (pad);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = gst_pad_chain (queue, tensor);
  gst_pad_query (queue, drain);
  return GST_PAD_PROBE_HANDLED;
}

static GstFlowReturn
examine (gpointer data, GstBuffer *tensor, const GstCufTensorContents *contents,
    GstCufFindings *findings)
{
  GstCufInfer *self = data;
  GstCufModel *model = gst_mini_object_get_qdata (GST_MINI_OBJECT (tensor), model_quark ());
  const GstClockTime start = gst_element_get_current_clock_time (GST_ELEMENT (self));
  CufError cause = { 0 }, error = { 0 };

  if (gst_cuf_examiner_run (&self->examiner, model, tensor, contents, findings, &cause)) {
    g_atomic_int_set (&self->was_quick,
        gst_element_get_current_clock_time (GST_ELEMENT (self)) - start <= LONGEST_OVERLAPPED_RUN);
    return GST_FLOW_OK;
  }
  (void) cuf_reword (&error, cause, "the model failed: %s", cause.message);
  return gst_cuf_core_fail (&self->core, &error);
}

static GstCufTask
get_task (GstElement *element)
{
  return gst_cuf_settings_get_int (
      &GST_CUF_INFER (element)->core.settings, GST_CUF_INFER_FIELD (task));
}

static gboolean
set_pad_task (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_cuf_infer_pads_set_task (element, GST_CUF_INFER (element)->split, pad, get_task (element));
  return TRUE;
}

/* This comes before any source starts. From here on, a bad value is only a warning. */
static gboolean
start (GstElement *element, CufError *error)
{
  GstCufInfer *self = GST_CUF_INFER (element);
  PLAN_LOCK_SCOPE (self);

  if (!gst_cuf_core_replan (&self->core, TRUE, error))
    return FALSE;
  gst_cuf_settings_note_frame (&self->core.settings);
  take_up_latest (self);
  return TRUE;
}

static void
stop (GstElement *element)
{
  GstCufInfer *self = GST_CUF_INFER (element);
  PLAN_LOCK_SCOPE (self);

  gst_cuf_examiner_stop (&self->examiner);
  g_atomic_int_set (&self->was_quick, FALSE);
  g_clear_pointer (&self->current, gst_cuf_model_unref);
  g_clear_pointer (&self->candidate, gst_cuf_model_unref);
  set_latest (self, NULL);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufInfer *self = GST_CUF_INFER (object);
  g_auto (GValue) kept = G_VALUE_INIT;

  if (id < GST_CUF_FIRST_FIELD_PROPERTY) {
    if (id < PROP_LATENCY)
      gst_cuf_backend_set_property (&self->core.backend, id, value);
    g_object_set_property (G_OBJECT (self->tensor), pspec->name, value);
    return;
  }

  const GstCufFields field = self->core.klass->schema.fields[id - GST_CUF_FIRST_FIELD_PROPERTY].id;
  PLAN_LOCK_SCOPE (self);
  gst_cuf_settings_set_property (&self->core.settings, id, value);
  gst_cuf_settings_get_property (&self->core.settings, id, g_value_init (&kept, pspec->value_type));
  if (G_VALUE_HOLDS_STRING (value) && !g_value_get_string (&kept))
    self->chosen &= ~field;
  else if (g_param_values_cmp (pspec, value, &kept) == 0)
    self->chosen |= field;
  if (field == GST_CUF_INFER_FIELD (task) && !self->latest)
    gst_element_foreach_src_pad (GST_ELEMENT (self), set_pad_task, NULL);
}

/* Properties that are set in one call make one model. */
static void
dispatch_properties_changed (GObject *object, guint count, GParamSpec **pspecs)
{
  GstCufInfer *self = GST_CUF_INFER (object);
  g_autoptr (GstCufModel) has_started = get_latest (self);
  CufError error = { 0 };

  if (has_started) {
    PLAN_LOCK_SCOPE (self);

    if (self->latest &&
        !gst_cuf_core_replan (&self->core, self->chosen != self->latest->chosen, &error))
      gst_cuf_post (self, GST_MESSAGE_WARNING, &error);
  }
  G_OBJECT_CLASS (gst_cuf_infer_parent_class)->dispatch_properties_changed (object, count, pspecs);
}

/* Once the element has started, a property that is not set reads as the model has it. */
static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufInfer *self = GST_CUF_INFER (object);
  g_autoptr (GstCufModel) model = get_latest (self);

  if (id == PROP_LATENCY || id == PROP_DROPPED)
    g_object_get_property (G_OBJECT (self->tensor), pspec->name, value);
  else if (model && id >= GST_CUF_FIRST_FIELD_PROPERTY)
    gst_cuf_values_get (
        model->values, &model->values->schema->fields[id - GST_CUF_FIRST_FIELD_PROPERTY], value);
  else
    gst_cuf_core_get_property (object, id, value, pspec);
}

static GstElement *
child_for (GstElement *element, GstPadDirection direction)
{
  return direction == GST_PAD_SINK ? GST_CUF_INFER (element)->tensor
                                   : GST_CUF_INFER (element)->split;
}

static GstPad *
request_new_pad (GstElement *element, GstPadTemplate *templ, const gchar *name, const GstCaps *caps)
{
  GstPad *pad =
      gst_cuf_infer_pads_request (element, child_for (element, templ->direction), templ, name);

  if (pad && GST_PAD_IS_SRC (pad))
    set_pad_task (element, pad, NULL);
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_cuf_infer_pads_release (element, child_for (element, GST_PAD_DIRECTION (pad)), pad);
}

/* Users know this element, and not its children. */
static void
handle_message (GstBin *bin, GstMessage *message)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    message = gst_message_make_writable (message);
    gst_object_replace (&GST_MESSAGE_SRC (message), GST_OBJECT (bin));
  }
  GST_BIN_CLASS (gst_cuf_infer_parent_class)->handle_message (bin, message);
}

static void
clear (GstElement *element)
{
  gst_object_unref (GST_CUF_INFER (element)->tensor);
  gst_object_unref (GST_CUF_INFER (element)->split);
  g_rec_mutex_clear (&GST_CUF_INFER (element)->plan_lock);
}

static void
gst_cuf_infer_class_init (GstCufInferClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  static const GstCufFormats *formats;

  gst_cuf_core_class_init (&klass->core, klass, G_STRUCT_OFFSET (GstCufInfer, core));
  klass->core.op_class = &cuf_decode_class;
  klass->core.validate = validate;
  klass->core.plan = plan;
  klass->core.start = start;
  klass->core.stop = stop;
  klass->core.clear = clear;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  gst_cuf_backend_install_properties (object_class);
  gst_cuf_infer_settings_install (&klass->core.schema, object_class);
  g_object_class_install_property (object_class, PROP_LATENCY,
      g_param_spec_uint64 ("latency", "Latency",
          "For how many nanoseconds a live batch waits for more cameras", 0, G_MAXUINT64, 0,
          GST_CUF_PARAM_TEXT));
  g_object_class_install_property (object_class, PROP_DROPPED, gst_cuf_dropped_param ());

  gst_element_class_set_static_metadata (element_class, "CUDA inference",
      "Filter/Analyzer/Video/Hardware", "Runs an ONNX model on batches of frames or regions",
      GST_CUF_AUTHOR);
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  GST_BIN_CLASS (klass)->handle_message = handle_message;
  formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  /* In this order: to link two request pads, GStreamer takes the first template for the source. */
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src_%u", GST_PAD_SRC, GST_PAD_REQUEST, formats->with_cuda_memory));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, formats->with_cuda_memory));
}

static void
gst_cuf_infer_init (GstCufInfer *self)
{
  GstElement *queue = gst_element_factory_make_full ("queue", "name", "queue", "max-size-buffers",
      1, "max-size-bytes", 0, "max-size-time", (guint64) 0, "silent", TRUE, NULL);

  gst_cuf_runtime_refuse_telemetry ();
  g_rec_mutex_init (&self->plan_lock);
  self->examiner.core = &self->core;
  self->tensor =
      gst_element_factory_make_full ("cudatensor", "name", "tensor", "emit-signals", TRUE, NULL);
  self->split = gst_element_factory_make ("cudatensorsplit", "split");
  gst_bin_add_many (
      GST_BIN (self), gst_object_ref (self->tensor), queue, gst_object_ref (self->split), NULL);
  gst_element_link_many (self->tensor, queue, self->split, NULL);
  gst_cuf_tensor_split_set_model (self->split, examine, self);
  g_signal_connect (self->tensor, "samples-selected", G_CALLBACK (begin_batch), self);
  gst_pad_add_probe (
      GST_AGGREGATOR_SRC_PAD (self->tensor), GST_PAD_PROBE_TYPE_BUFFER, send_tensor, self, NULL);
}
