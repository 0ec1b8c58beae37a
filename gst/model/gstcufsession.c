/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/model/gstcufsession.h"

#include <math.h>

#include "common/limits.h"
#include "common/readback.h"
#include "gst/memory/gstcuftwin.h"

#define CALL(...) GST_CUF_ORT_CALL (self->ort, error, __VA_ARGS__)

enum {
  /* DETR scales its mask down to its features, so Optimum's exports take a small one. */
  USUAL_MASK_SIZE = 64
};

typedef struct {
  gpointer data;    /* where the model writes it */
  CufBuffer upload; /* its copy, if that is not where the backend works */
  gboolean gave_shares;
} Output;

typedef struct {
  GstCufSession public;
  const GstCufRuntime *ort;
  OrtSession *session;
  OrtIoBinding *binding;
  GPtrArray *values;    /* the OrtValues that are bound */
  GPtrArray *constants; /* the memory of the inputs other than pictures */

  GstCufDevice *device;
  CufStream stream;       /* where the backend works, but the session's own */
  CufStream model_stream; /* that, if the model shares it; else the host */
  CufBuffer input;
  Output *outputs;
  CufReadBack read_back;
} Session;

static const ONNXTensorElementDataType element_types[] = {
  [CUF_VALUE_FLOAT32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
  [CUF_VALUE_FLOAT16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
  [CUF_VALUE_UINT8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
  [CUF_VALUE_INT32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
  [CUF_VALUE_INT64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
};

/* Takes a string of ONNX Runtime's, which may be NULL. */
static gchar *
take_string (const Session *self, char *string)
{
  gchar *copy = string ? g_utf8_make_valid (string, -1) : NULL;

  if (string)
    GST_CUF_ORT_CALL (self->ort, NULL, AllocatorFree, self->ort->allocator, string);
  return copy;
}

/* `info` is NULL for what is no tensor. */
static gboolean
read_shape (
    Session *self, const OrtTensorTypeAndShapeInfo *info, GstCufArray *array, CufError *error)
{
  ONNXTensorElementDataType type = 0;
  size_t rank = 0;

  if (info && !(CALL (GetTensorElementType, info, &type) && CALL (GetDimensionsCount, info, &rank)))
    return FALSE;
  array->type = GST_CUF_ANY;
  array->rank = rank <= GST_CUF_MAX_RANK ? (gint) rank : 0;
  for (gint i = 0; i < (gint) G_N_ELEMENTS (element_types); i++)
    array->type = element_types[i] == type ? i : array->type;
  return array->rank == 0 || CALL (GetDimensions, info, array->dims, rank);
}

static gboolean
list_arrays (Session *self, gboolean are_inputs, CufError *error)
{
  GArray *arrays = are_inputs ? self->public.inputs : self->public.outputs;
  size_t count = 0;
  gboolean listed = are_inputs ? CALL (SessionGetInputCount, self->session, &count)
                               : CALL (SessionGetOutputCount, self->session, &count);

  g_array_set_size (arrays, count);
  for (size_t i = 0; listed && i < count; i++) {
    GstCufArray *array = &g_array_index (arrays, GstCufArray, i);
    const OrtTensorTypeAndShapeInfo *info = NULL;
    OrtTypeInfo *type = NULL;
    char *name = NULL;

    listed =
        (are_inputs ? CALL (SessionGetInputName, self->session, i, self->ort->allocator, &name) &&
                    CALL (SessionGetInputTypeInfo, self->session, i, &type)
                    : CALL (SessionGetOutputName, self->session, i, self->ort->allocator, &name) &&
                    CALL (SessionGetOutputTypeInfo, self->session, i, &type)) &&
        CALL (CastTypeInfoToTensorInfo, type, &info) && read_shape (self, info, array, error);
    array->name = take_string (self, name);
    self->ort->ReleaseTypeInfo (type);
  }
  return listed &&
      (count > 0 || cuf_invalid (error, "it has no %s", are_inputs ? "input" : "output"));
}

static gboolean
add_gpu_providers (Session *self, const GstCufSessionSource *source, OrtSessionOptions *options,
    gpointer stream, CufError *error)
{
  const gint device_id = self->device ? cuf_gpu_device_id (self->device->gpu) : 0;
  const gboolean has_tensorrt = source->provider == GST_CUF_PROVIDER_TENSORRT;

  /* CUDA takes the nodes that TensorRT does not. */
  return (!has_tensorrt ||
             gst_cuf_runtime_add_provider (self->ort, options, GST_CUF_PROVIDER_TENSORRT,
                 source->provider_options, device_id, stream, error)) &&
      gst_cuf_runtime_add_provider (self->ort, options, GST_CUF_PROVIDER_CUDA,
          has_tensorrt ? NULL : source->provider_options, device_id, stream, error);
}

static gboolean
choose_provider (
    Session *self, const GstCufSessionSource *source, OrtSessionOptions *options, CufError *error)
{
  const gboolean is_auto = source->provider == GST_CUF_PROVIDER_AUTO;
  CufError cause = { 0 };

  if (source->provider == GST_CUF_PROVIDER_CPU || (is_auto && !self->device)) {
    if (source->provider_options)
      cuf_error_set (
          &self->public.drawback, CUF_ERROR_INVALID, "provider-options has no effect on the CPU");
    return TRUE;
  }

  const gboolean can_share = self->device && cuf_gpu_is_primary (self->device->gpu);
  self->public.is_on_gpu =
      add_gpu_providers (self, source, options, can_share ? self->stream.handle : NULL, &cause);
  if (!self->public.is_on_gpu) {
    const gboolean goes_on = is_auto && !source->provider_options;

    cuf_error_set (goes_on ? &self->public.drawback : error,
        goes_on ? CUF_ERROR_NO_GPU : CUF_ERROR_INVALID,
        "%s, which needs onnxruntime-gpu[cuda,cudnn] from PyPI or its like: %s",
        goes_on ? "the model runs on the CPU and not on the GPU"
                : "provider or provider-options cannot run the model on the GPU",
        cause.message);
    return goes_on;
  }
  if (can_share)
    self->model_stream = self->stream;
  else if (self->device)
    cuf_error_set (&self->public.drawback, CUF_ERROR_INVALID,
        "tensors go through system memory, since the pipeline's CUDA context is not the primary "
        "one");
  return TRUE;
}

static gboolean
load (Session *self, const GstCufSessionSource *source, CufError *error)
{
  OrtSessionOptions *options = NULL;
  CufError cause = { 0 };

  /* Idle threads that spin would take the cores from decoders and encoders. */
  const gboolean is_ready = CALL (CreateSessionOptions, &options) &&
      CALL (AddSessionConfigEntry, options, "session.intra_op.allow_spinning", "0") &&
      choose_provider (self, source, options, error);
  const gboolean loaded = is_ready &&
      GST_CUF_ORT_CALL (self->ort, &cause, CreateSession, self->ort->env, source->model, options,
          &self->session) &&
      list_arrays (self, TRUE, &cause) && list_arrays (self, FALSE, &cause);

  self->ort->ReleaseSessionOptions (options);
  return loaded ||
      cuf_reword (error, cause,
          "ONNX Runtime cannot load it; export or download it again, as ONNX: %s", cause.message);
}

static void
clear_array (gpointer array)
{
  g_free (((GstCufArray *) array)->name);
}

static GArray *
new_arrays (void)
{
  GArray *arrays = g_array_new (FALSE, TRUE, sizeof (GstCufArray));

  g_array_set_clear_func (arrays, clear_array);
  return arrays;
}

GstCufSession *
gst_cuf_session_open (const GstCufSessionSource *source, CufError *error)
{
  Session *self = g_atomic_rc_box_new0 (Session);
  g_autoptr (GstCufSession) public = &self->public;

  *public = (GstCufSession){ g_strdup (source->model), .inputs = new_arrays (),
    .outputs = new_arrays () };
  self->values = g_ptr_array_new ();
  self->constants = g_ptr_array_new_with_free_func (g_free);
  g_set_object (&self->device, source->device);
  self->ort = gst_cuf_runtime_load (source->runtime, error);
  return self->ort &&
          (!self->device ||
              cuf_stream_open (&self->stream, self->device->gpu, CUF_STREAM_FOR_MODEL, error)) &&
          load (self, source, error)
      ? g_steal_pointer (&public)
      : NULL;
}

static void
clear (gpointer data)
{
  Session *self = data;

  cuf_stream_drain (&self->stream, NULL);
  if (self->binding)
    self->ort->ReleaseIoBinding (self->binding);
  for (guint i = 0; i < self->values->len; i++)
    self->ort->ReleaseValue (self->values->pdata[i]);
  if (self->session)
    self->ort->ReleaseSession (self->session);
  for (guint i = 0; self->outputs && i < self->public.outputs->len; i++)
    cuf_buffer_clear (&self->outputs[i].upload, &self->stream);
  cuf_buffer_clear (&self->input, &self->model_stream);
  cuf_read_back_clear (&self->read_back, &self->stream);
  cuf_stream_close (&self->stream);
  g_clear_object (&self->device);
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->constants);
  g_array_unref (self->public.inputs);
  g_array_unref (self->public.outputs);
  g_free (self->outputs);
  g_free (self->public.path);
}

void
gst_cuf_session_unref (GstCufSession *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gchar *
gst_cuf_session_get_metadata (const GstCufSession *public, const gchar *key)
{
  const Session *self = (const Session *) public;
  OrtModelMetadata *metadata = NULL;
  CufError *error = NULL;
  char *value = NULL;

  if (CALL (SessionGetModelMetadata, self->session, &metadata))
    CALL (ModelMetadataLookupCustomMetadataMap, metadata, self->ort->allocator, key, &value);
  self->ort->ReleaseModelMetadata (metadata);
  return take_string (self, value);
}

const GstCufArray *
gst_cuf_session_picture_input (const GstCufSession *self)
{
  for (guint i = 0; i < self->inputs->len; i++) {
    if (g_array_index (self->inputs, GstCufArray, i).rank == CUF_TENSOR_RANK)
      return &g_array_index (self->inputs, GstCufArray, i);
  }
  return NULL;
}

static gsize
array_bytes (const GstCufArray *array, gint64 n_slots)
{
  return n_slots * gst_cuf_array_slot_values (array) * gst_cuf_value_bytes (array->type);
}

static gboolean
describe_memory (Session *self, const CufStream *stream, OrtMemoryInfo **info, CufError *error)
{
  return CALL (CreateMemoryInfo, stream->gpu ? "Cuda" : "Cpu", OrtDeviceAllocator,
      stream->gpu ? cuf_gpu_device_id (stream->gpu) : 0, OrtMemTypeDefault, info);
}

static gboolean
bind_input (Session *self, const GstCufArray *array, const CufStream *stream, gpointer data,
    CufError *error)
{
  OrtMemoryInfo *memory = NULL;
  OrtValue *value = NULL;
  const gboolean bound = describe_memory (self, stream, &memory, error) &&
      CALL (CreateTensorWithDataAsOrtValue, memory, data, array_bytes (array, array->dims[0]),
          array->dims, array->rank, element_types[array->type], &value) &&
      CALL (BindInput, self->binding, array->name, value);

  /* The value keeps a copy of this. */
  self->ort->ReleaseMemoryInfo (memory);
  g_ptr_array_add (self->values, value);
  return bound;
}

/* Each slot's size, in which the boxes are then given, or a mask that hides nothing. */
static gboolean
bind_constant (Session *self, GstCufArray array, gint width, gint height, CufError *error)
{
  const gboolean is_size = g_str_equal (array.name, "orig_target_sizes") && array.rank == 2;

  if ((!is_size && !(g_str_equal (array.name, "pixel_mask") && array.rank == 3)) ||
      array.type == GST_CUF_ANY || array.type == CUF_VALUE_FLOAT16 || array.type == CUF_VALUE_UINT8)
    return cuf_invalid (
        error, "its input %s is none that we can fill; export it with pictures alone", array.name);
  array.dims[0] = self->public.shape.dims[0];
  for (gint i = 1; i < array.rank; i++)
    array.dims[i] = is_size ? 2
        : array.dims[i] > 0 ? MIN (array.dims[i], CUF_MAX_SIZE)
                            : USUAL_MASK_SIZE;

  gpointer data = g_try_malloc (array_bytes (&array, array.dims[0]));
  g_ptr_array_add (self->constants, data);
  if (!data)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory");
  for (gint64 i = 0; i < array.dims[0] * gst_cuf_array_slot_values (&array); i++) {
    const gint value = !is_size ? 1 : i % 2 ? height : width;

    if (array.type == CUF_VALUE_INT64)
      ((gint64 *) data)[i] = value;
    else if (array.type == CUF_VALUE_INT32)
      ((gint32 *) data)[i] = value;
    else
      ((gfloat *) data)[i] = (gfloat) value;
  }
  return bind_input (self, &array, &(CufStream){ 0 }, data, error);
}

static gboolean
bind_inputs (Session *self, gint width, gint height, CufError *error)
{
  const GstCufArray *declared = gst_cuf_session_picture_input (&self->public);
  const CufTensorShape *shape = &self->public.shape;
  GstCufArray pictures = *declared;

  for (gint i = 0; i < CUF_TENSOR_RANK; i++)
    pictures.dims[i] = shape->dims[i];

  gboolean bound = cuf_buffer_reserve_zeroed (
                       &self->input, &self->model_stream, cuf_tensor_bytes (shape), error) &&
      bind_input (self, &pictures, &self->model_stream, self->input.data, error);
  for (guint i = 0; bound && i < self->public.inputs->len; i++) {
    const GstCufArray *input = &g_array_index (self->public.inputs, GstCufArray, i);

    bound = input == declared || bind_constant (self, *input, width, height, error);
  }
  return bound;
}

static gboolean
run (Session *self, gint n_slots, CufError *error)
{
  gboolean ran = CALL (RunWithBinding, self->session, NULL, self->binding);

  for (guint i = 0; ran && i < self->public.outputs->len; i++) {
    const Output *output = &self->outputs[i];

    if (output->upload.data)
      ran = cuf_stream_transfer (&self->stream, CUF_UPLOAD,
          &(CufTransfer){ output->data, output->upload.data,
              .row_bytes =
                  array_bytes (&g_array_index (self->public.outputs, GstCufArray, i), n_slots),
              .rows = 1 },
          error);
  }
  return cuf_stream_drain (&self->stream, error) && ran;
}

/* Keeps the memory that the first run gave an output. One that has no values for each slot, or
 * none that we read, gets no data. */
static gboolean
keep_output (Session *self, guint index, OrtValue *value, CufError *error)
{
  GstCufArray *array = &g_array_index (self->public.outputs, GstCufArray, index);
  Output *output = &self->outputs[index];
  OrtTensorTypeAndShapeInfo *info = NULL;

  if (array->type == GST_CUF_ANY)
    return TRUE;

  const gboolean kept = CALL (GetTensorTypeAndShape, value, &info) &&
      read_shape (self, info, array, error) && CALL (GetTensorMutableData, value, &output->data) &&
      CALL (BindOutput, self->binding, array->name, value);
  self->ort->ReleaseTensorTypeAndShapeInfo (info);
  if (!kept || array->rank == 0 || array->dims[0] != self->public.shape.dims[0] ||
      gst_cuf_array_slot_values (array) == 0 ||
      gst_cuf_array_slot_values (array) > G_MAXINT / array->dims[0])
    return kept;
  if (self->stream.gpu && !self->model_stream.gpu &&
      !cuf_buffer_reserve (
          &output->upload, &self->stream, array_bytes (array, array->dims[0]), error))
    return FALSE;
  array->data = output->upload.data ? output->upload.data : output->data;
  return TRUE;
}

static gboolean
bind_outputs (Session *self, CufError *error)
{
  const GArray *outputs = self->public.outputs;
  OrtMemoryInfo *memory = NULL;
  OrtValue **values = NULL;
  size_t count = 0;
  gboolean bound = describe_memory (self, &self->model_stream, &memory, error);

  for (guint i = 0; bound && i < outputs->len; i++)
    bound = CALL (
        BindOutputToDevice, self->binding, g_array_index (outputs, GstCufArray, i).name, memory);
  bound = bound && run (self, 0, error) &&
      CALL (GetBoundOutputValues, self->binding, self->ort->allocator, &values, &count);
  for (guint i = 0; i < count; i++) {
    g_ptr_array_add (self->values, values[i]);
    bound = bound && keep_output (self, i, values[i], error);
  }
  if (values)
    CALL (AllocatorFree, self->ort->allocator, values);
  self->ort->ReleaseMemoryInfo (memory);
  return bound;
}

static gboolean
note_shares (Session *self, guint index, CufError *error)
{
  const GstCufArray *array = &g_array_index (self->public.outputs, GstCufArray, index);
  gdouble sum = 0, least = 0;

  if (!GST_CUF_ARRAY_IS (array, GST_CUF_ANY) && !GST_CUF_ARRAY_IS (array, GST_CUF_ANY, 1, 1))
    return TRUE;

  g_autofree gfloat *values = gst_cuf_session_fetch (&self->public, array, 1, error);
  for (gint64 i = 0; values && i < array->dims[1]; i++) {
    sum += values[i];
    least = MIN (least, values[i]);
  }
  self->outputs[index].gave_shares = least == 0 && fabs (sum - 1) < 0.01;
  return values != NULL;
}

gboolean
gst_cuf_session_bind (
    GstCufSession *public, const CufTensorShape *shape, gint width, gint height, CufError *error)
{
  Session *self = (Session *) public;

  public->shape = *shape;
  self->outputs = g_new0 (Output, public->outputs->len);

  /* The second run shows that the outputs can stay, and ends ONNX Runtime's planning of memory. */
  gboolean bound = CALL (CreateIoBinding, self->session, &self->binding) &&
      bind_inputs (self, width, height, error) && bind_outputs (self, error) &&
      run (self, shape->dims[0], error);
  for (guint i = 0; bound && i < public->outputs->len; i++)
    bound = note_shares (self, i, error);
  return bound;
}

gboolean
gst_cuf_session_gives_shares (const GstCufSession *self, const GstCufArray *output)
{
  return ((const Session *) self)
      ->outputs[output - gst_cuf_session_first_output (self)]
      .gave_shares;
}

static gboolean
copy_from_twin (Session *self, GstMemory *tensor, gsize offset, gsize size, CufError *error)
{
  const GstCufWork reading = { &self->stream, GST_MAP_READ, "cudainfer" };
  CufImage image = { 0 };

  return gst_cuf_twin_begin (tensor, &reading, &image, error) &&
      cuf_stream_copy (&self->stream, self->input.data, image.planes[0] + tensor->offset + offset,
          size, error) &&
      gst_cuf_twin_end (tensor, &reading, error);
}

static gboolean
copy_from_host (Session *self, GstMemory *tensor, gsize offset, gsize size, CufError *error)
{
  GstMapInfo map;

  if (!gst_memory_map (tensor, &map, GST_MAP_READ))
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not map a tensor");
  memcpy (self->input.data, map.data + offset, size);
  gst_memory_unmap (tensor, &map);
  return TRUE;
}

/* The other slots keep what they held, and their outputs are not read. */
gboolean
gst_cuf_session_run (
    GstCufSession *public, GstMemory *tensor, gint first_slot, gint n_slots, CufError *error)
{
  Session *self = (Session *) public;
  const gsize bytes = cuf_slot_bytes (&public->shape);

  return (self->model_stream.gpu ? copy_from_twin : copy_from_host) (
             self, tensor, first_slot * bytes, n_slots * bytes, error) &&
      run (self, n_slots, error);
}

gfloat *
gst_cuf_session_fetch (
    GstCufSession *public, const GstCufArray *output, gint n_slots, CufError *error)
{
  Session *self = (Session *) public;
  const gint count = n_slots * (gint) gst_cuf_array_slot_values (output);
  g_autofree gpointer copy = g_malloc (array_bytes (output, n_slots));
  const CufView view = { copy, output->type, .item_step = 1 };

  if (!cuf_read_back (&self->read_back, &self->stream, output->data, copy,
          array_bytes (output, n_slots), error))
    return NULL;

  gfloat *values = g_new0 (gfloat, count);
  for (gint i = 0; i < count; i++)
    values[i] = cuf_view_read (&view, 0, i, 0);
  return values;
}
