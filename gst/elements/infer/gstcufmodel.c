/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufmodel.h"

#include "gst/input/gstcufnamelist.h"
#include "gst/model/kinds/gstcufkinds.h"
#include "kernels/decode/decode.h"

#define FIELD GST_CUF_INFER_FIELD
#define SESSION_FIELDS \
  (FIELD (model) | FIELD (runtime) | FIELD (provider) | FIELD (provider_options))

enum {
  /* The slots of a run on regions, whose number nothing foretells. */
  REGIONS_IN_A_RUN = 16
};

static GstCufInferSettings *
settings_of (GstCufModel *self)
{
  return self->values->data;
}

static gboolean
open_session (GstCufModel *self, GstCufDevice *device, CufError *error)
{
  const GstCufInferSettings *settings = self->settings;

  g_clear_pointer (&self->session, gst_cuf_session_unref);
  self->session = gst_cuf_session_open (
      &(GstCufSessionSource){ settings->model->text,
          settings->runtime ? settings->runtime->text : NULL, settings->provider,
          gst_cuf_text_bytes (settings->provider_options), device },
      error);
  return self->session != NULL;
}

static gboolean
take_preferences (GstCufModel *self, CufError *error)
{
  GST_CUF_FOR_EACH_FIELD (field, self->values->schema) {
    const gchar *text = gst_structure_get_string (self->card.properties, field->pspec->name);
    g_auto (GValue) value = G_VALUE_INIT;

    if (!text || (self->chosen & field->id))
      continue;
    g_value_init (&value, field->pspec->value_type);
    if (gst_value_deserialize (&value, text) && !g_param_value_validate (field->pspec, &value)) {
      gst_cuf_values_set (self->values, field, &value);
      if (gst_cuf_values_check (self->values, field, NULL))
        continue;
    }
    return cuf_invalid (error, "it asks for %s=%.80s, which cannot be; set that property",
        field->pspec->name, text);
  }
  return TRUE;
}

/* The model's own number is the only one that works. */
static gboolean
take_fixed (GstCufModel *self, GstCufFields field, gint64 fixed, CufError *error)
{
  gint *value = gst_cuf_values_int (self->values, field);
  const gboolean differs = fixed >= 0 && *value != fixed && (self->chosen & field) &&
      (*value > 0 || field != FIELD (tensor.batch_size));
  g_autofree gchar *name = gst_cuf_schema_names (self->values->schema, field);
  g_autofree gchar *inputs = gst_cuf_arrays_describe (self->session->inputs);

  if (differs)
    return cuf_invalid (
        error, "%s does not fit its input, %.200s; leave that property unset", name, inputs);
  if (fixed >= 0)
    *value = (gint) fixed;
  return TRUE;
}

static gboolean
are_channels (gint64 size)
{
  return size == 1 || size == 3;
}

static gboolean
take_input (GstCufModel *self, const GstCufArray *input, CufError *error)
{
  static const gint types[] = { [CUF_VALUE_FLOAT32] = CUF_FLOAT32,
    [CUF_VALUE_FLOAT16] = CUF_FLOAT16,
    [CUF_VALUE_UINT8] = CUF_UINT8 };
  GstCufTensorSettings *tensor = &settings_of (self)->tensor;
  const gint64 *dims = input ? input->dims : NULL;
  const gboolean is_interleaved =
      dims && !are_channels (dims[1]) && (are_channels (dims[3]) || tensor->interleaved);
  const gint64 channels = !dims ? 0 : dims[is_interleaved ? 3 : 1];

  if (!input || input->type == GST_CUF_ANY || input->type > CUF_VALUE_UINT8 ||
      (channels >= 0 && !are_channels (channels)) || dims[0] > CUF_MAX_SLOTS ||
      MAX (MAX (dims[1], dims[2]), dims[3]) > CUF_MAX_SIZE || !dims[0] || !dims[1] || !dims[2] ||
      !dims[3]) {
    g_autofree gchar *inputs = gst_cuf_arrays_describe (self->session->inputs);

    return cuf_invalid (error,
        "it takes %.200s, and no batch of pictures with one or three channels of float32, float16 "
        "or uint8",
        inputs);
  }
  return take_fixed (self, FIELD (tensor.type), types[input->type], error) &&
      take_fixed (self, FIELD (tensor.interleaved), is_interleaved, error) &&
      take_fixed (self, FIELD (tensor.channels),
          channels == 1                                                ? CUF_CHANNELS_GRAY
              : channels == 3 && tensor->channels == CUF_CHANNELS_GRAY ? CUF_CHANNELS_RGB
                                                                       : GST_CUF_ANY,
          error) &&
      take_fixed (self, FIELD (tensor.batch_size), dims[0], error) &&
      take_fixed (self, FIELD (tensor.height), dims[is_interleaved ? 1 : 2], error) &&
      take_fixed (self, FIELD (tensor.width), dims[is_interleaved ? 2 : 3], error);
}

static gboolean
check_all_is_known (const GstCufModel *self, const GstCufArray *input, CufError *error)
{
  const GstCufTensorSettings *tensor = &self->settings->tensor;
  const gint64 *sizes = input->dims + (tensor->interleaved ? 1 : 2);
  GstCufFields open = (self->card.task == GST_CUF_TASK_AUTO ? FIELD (task) : 0) |
      (sizes[0] < 0 ? FIELD (tensor.height) : 0) | (sizes[1] < 0 ? FIELD (tensor.width) : 0) |
      (tensor->type != CUF_UINT8 ? FIELD (tensor.mean) | FIELD (tensor.std) : 0);

  GST_CUF_FOR_EACH_FIELD (field, self->values->schema) {
    if (gst_structure_has_field (self->card.properties, field->pspec->name))
      open &= ~field->id;
  }
  open &= ~(self->chosen & ~FIELD (task));

  g_autofree gchar *names = gst_cuf_schema_names (self->values->schema, open);
  g_autofree gchar *outputs = gst_cuf_arrays_describe (self->session->outputs);
  return !open ||
      cuf_invalid (error,
          "it gives %.160s, and does not say how it is used. Set these properties: %s. Check fit "
          "and channels too. A model from Hugging Face needs its config.json and "
          "preprocessor_config.json beside it",
          outputs, names);
}

static gboolean
check_settings (const GstCufModel *self, CufError *error)
{
  const GstCufInferSettings *settings = self->settings;
  const GstCufTensorSettings *tensor = &settings->tensor;
  GstCufComplaint complaint = { 0 };

  if (settings->class_names && settings->class_names_file)
    return cuf_invalid (error, "class-names and class-names-file are both set; unset one");
  if (gst_cuf_tensor_settings_tiles (tensor).columns > 0 && self->card.task != GST_CUF_TASK_DETECT)
    return cuf_invalid (error, "tiles serves only task=detect");
  if (gst_cuf_model_draws (self) && (tensor->takes_regions || tensor->interval > 1))
    return cuf_invalid (error,
        "task=mask and task=image need every whole frame, so leave source and interval unset");
  return gst_cuf_tensor_settings_check (tensor, &complaint) ||
      cuf_reword (error, complaint.error, "%s", complaint.error.message);
}

/* Each run on a GPU has all its slots, used or not. So the streams are spread evenly over as few
 * runs as can hold them. The CPU gains nothing from a batch. */
static gint
choose_run_size (const GstCufModel *self, gint n_streams)
{
  const GstCufTensorSettings *tensor = &self->settings->tensor;
  const GstCufTiles tiles = gst_cuf_tensor_settings_tiles (tensor);
  const gint most = gst_cuf_tensor_settings_params (tensor).max_slots;
  const gint slots = tensor->takes_regions ? REGIONS_IN_A_RUN
                                           : MAX (n_streams, 1) * (1 + tiles.columns * tiles.rows);

  if (tensor->batch_size > 0)
    return tensor->batch_size;
  return self->session->is_on_gpu ? cuf_div_up (slots, cuf_div_up (slots, most)) : 1;
}

static gboolean
bind_session (GstCufModel *self, const GstCufModelRequest *request, CufError *error)
{
  GstCufTensorSettings *tensor = &settings_of (self)->tensor;
  const CufTensorParams params = gst_cuf_tensor_settings_params (tensor);
  const gint run_size = choose_run_size (self, request->n_streams);
  const CufTensorShape shape = cuf_tensor_shape (&params, run_size);
  CufError cause = { 0 };

  tensor->batch_size = run_size;
  self->card.width = tensor->width;
  self->card.height = tensor->height;
  if (memcmp (&shape, &self->session->shape, sizeof shape) == 0)
    return TRUE;
  if (self->session->shape.dims[0] > 0 && !open_session (self, request->device, error))
    return FALSE;
  if (self->card.size_step > 0 &&
      (tensor->width % self->card.size_step || tensor->height % self->card.size_step))
    return cuf_invalid (error, "width and height must be multiples of %d", self->card.size_step);
  return gst_cuf_session_bind (self->session, &shape, tensor->width, tensor->height, &cause) ||
      cuf_reword (error, cause, "it does not run with width=%d height=%d batch-size=%d: %s",
          tensor->width, tensor->height, run_size, cause.message);
}

static gboolean
refuse_class (const GstCufModel *self, GQuark label, CufError *error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  gst_cuf_names_list (self->card.names, list);
  return cuf_invalid (error, "classes has \"%.60s\", which it does not give. %s%s",
      g_quark_to_string (label),
      list->len ? "Its names are: " : "It names its classes 0, 1, 2 and so on; set class-names",
      list->str);
}

/* Where the outputs do not say how many classes there are, the names and the numbers in `classes`
 * do. */
static guint
count_classes (const GstCufModel *self, GBytes *classes)
{
  guint64 count = gst_cuf_names_count (self->card.names), number;

  for (guint i = 0; i < gst_cuf_names_count (classes); i++) {
    if (g_ascii_string_to_unsigned (g_quark_to_string (gst_cuf_names_get (classes, i)), 10, 0,
            GST_CUF_MAX_NAMES - 1, &number, NULL))
      count = MAX (count, number + 1);
  }
  return self->card.decoding.n_classes > 0 ? (guint) self->card.decoding.n_classes : (guint) count;
}

static gboolean
choose_classes (GstCufModel *self, CufError *error)
{
  GBytes *classes = gst_cuf_text_bytes (self->settings->classes);
  const guint count = count_classes (self, classes);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();

  if (gst_cuf_names_count (classes) == 0) {
    self->wanted_names = self->card.names ? g_bytes_ref (self->card.names) : NULL;
    return TRUE;
  }
  self->is_wanted = g_byte_array_new ();
  for (guint i = 0; i < count; i++) {
    const GQuark name = gst_cuf_names_get (self->card.names, i);
    const guint8 is_wanted = gst_cuf_labels_pick (classes, name);

    g_byte_array_append (self->is_wanted, &is_wanted, 1);
    if (is_wanted)
      g_ptr_array_add (wanted, (gpointer) g_quark_to_string (name));
  }
  self->wanted_names = gst_cuf_names_new ((const gchar *const *) wanted->pdata, wanted->len, FALSE);
  for (guint i = 0; i < gst_cuf_names_count (classes); i++) {
    if (!gst_cuf_names_can_give (self->wanted_names, gst_cuf_names_get (classes, i)))
      return refuse_class (self, gst_cuf_names_get (classes, i), error);
  }
  return TRUE;
}

/* A kind may go by the number of the model's own names, so the user's replace them only after. */
static gboolean
settle_outputs (GstCufModel *self, CufError *error)
{
  const GstCufInferSettings *settings = self->settings;
  GBytes *names = gst_cuf_text_bytes (
      settings->class_names ? settings->class_names : settings->class_names_file);
  GstCufCard *card = &self->card;
  CufDecodeParams *decoding = &card->decoding;

  if (names && !card->names)
    card->names = g_bytes_ref (names);
  if (!gst_cuf_card_find_outputs (card, self->session, error) || !take_preferences (self, error))
    return FALSE;
  if (card->task != GST_CUF_TASK_DETECT && card->task != GST_CUF_TASK_CLASSIFY)
    return TRUE;

  /* A list of another length belongs to another model, and would give wrong names. */
  const guint n_classes =
      decoding->n_classes > 0 ? (guint) decoding->n_classes : gst_cuf_names_count (card->names);
  if (names && gst_cuf_names_count (names) != n_classes)
    return cuf_invalid (error, "it has %u classes, but %u class names are given", n_classes,
        gst_cuf_names_count (names));
  if (names) {
    g_bytes_unref (card->names);
    card->names = g_bytes_ref (names);
  }
  decoding->min_score = (gfloat) settings->min_score;
  decoding->most_overlap = (gfloat) settings->nms_threshold;
  decoding->max_count = card->task == GST_CUF_TASK_DETECT ? settings->max_count : 1;
  if (decoding->n_classes > GST_CUF_MAX_NAMES ||
      cuf_decode_candidates (decoding) * self->session->shape.dims[0] > CUF_MAX_CANDIDATES)
    return cuf_invalid (error, "a run may give up to %d classes and %d boxes", GST_CUF_MAX_NAMES,
        CUF_MAX_CANDIDATES);
  return choose_classes (self, error);
}

static gboolean
prepare (GstCufModel *self, const GstCufModelRequest *request, CufError *error)
{
  const GstCufArray *input = gst_cuf_session_picture_input (self->session);

  if (!gst_cuf_card_read (&self->card, self->session, error))
    return FALSE;
  if (self->settings->task != GST_CUF_TASK_AUTO)
    self->card.task = self->settings->task;
  GST_DEBUG ("%s is of the kind %s, and asks for %" GST_PTR_FORMAT, self->session->path,
      self->card.kind->name, self->card.properties);
  if (!take_preferences (self, error) || !take_input (self, input, error) ||
      !check_all_is_known (self, input, error) || !check_settings (self, error) ||
      !bind_session (self, request, error))
    return FALSE;

  /* The outputs can bring further preferences, which leave the tensor as it has been settled. */
  gst_structure_remove_all_fields (self->card.properties);
  return settle_outputs (self, error);
}

GstCufModel *
gst_cuf_model_new (const GstCufModelRequest *request, CufError *error)
{
  g_autoptr (GstCufModel) self = g_atomic_rc_box_new0 (GstCufModel);
  const GstCufModel *last = request->last;
  CufError cause = { 0 };

  *self = (GstCufModel){ gst_cuf_values_copy (request->values), request->chosen,
    gst_cuf_values_copy (request->values) };
  self->settings = self->values->data;
  if (!self->settings->model) {
    cuf_error_set (error, CUF_ERROR_INVALID, "model is not set; give it an ONNX file");
    return NULL;
  }
  if (last && !(gst_cuf_values_compare (last->given, self->given) & SESSION_FIELDS))
    self->session = g_atomic_rc_box_acquire (last->session);
  if ((self->session || open_session (self, request->device, &cause)) &&
      prepare (self, request, &cause))
    return g_steal_pointer (&self);

  g_autofree gchar *name = g_filename_display_basename (self->settings->model->text);
  (void) cuf_reword (error, cause, "cannot use %s: %s", name, cause.message);
  return NULL;
}

static void
clear (gpointer data)
{
  GstCufModel *self = data;

  gst_cuf_values_free (self->given);
  gst_cuf_values_free (self->values);
  gst_cuf_card_clear (&self->card);
  g_clear_pointer (&self->session, gst_cuf_session_unref);
  g_clear_pointer (&self->is_wanted, g_byte_array_unref);
  g_bytes_unref (self->wanted_names);
}

void
gst_cuf_model_unref (GstCufModel *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
