/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/tensor/gstcuftensormeta.h"

#define HAVE_TENSOR_META (HAVE_ANALYTICS && GST_CHECK_VERSION (1, 26, 0))
#if HAVE_TENSOR_META
#include <gst/analytics/analytics.h>
#endif

#define NAME "CudaTensorMeta"
#define CONTENTS "contents" /* the field that our own elements read */

GST_CUF_DEFINE_ENUM (gst_cuf_number_type_get_type, "GstCufNumberType",
    { CUF_FLOAT32, "32-bit floating point", "float32" },
    { CUF_FLOAT16, "16-bit floating point", "float16" },
    { CUF_UINT8, "Bytes, which are not normalised", "uint8" });

static const gchar *
name_of_type (CufNumberType type)
{
  g_autoptr (GEnumClass) types = g_type_class_ref (gst_cuf_number_type_get_type ());

  return g_enum_get_value (types, (gint) type)->value_nick;
}

/* Both a shape and a rectangle are four numbers. */
static void
set_four (GstStructure *structure, const gchar *field, const gint numbers[4])
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, 4);
  for (guint i = 0; i < 4; i++) {
    GValue number = G_VALUE_INIT;

    g_value_set_int (g_value_init (&number, G_TYPE_INT), numbers[i]);
    gst_value_array_append_and_take_value (&array, &number);
  }
  gst_structure_take_value (structure, field, &array);
}

static void
set_rect (GstStructure *structure, const gchar *field, CufRect rect)
{
  set_four (structure, field, (const gint[]){ rect.x, rect.y, rect.width, rect.height });
}

static void
set_shape (GstStructure *structure, const CufTensorShape *shape)
{
  set_four (structure, "dims", shape->dims);
  gst_structure_set (structure, "type", G_TYPE_STRING, name_of_type (shape->type), NULL);
}

GstCaps *
gst_cuf_tensor_caps_new (const CufTensorShape *shape)
{
  GstCaps *caps = gst_caps_from_string (GST_CUF_TENSOR_CAPS);

  set_shape (gst_caps_get_structure (caps, 0), shape);
  return caps;
}

static void
clear_frame (gpointer frame)
{
  g_clear_pointer (&((GstCufListedFrame *) frame)->sample, gst_sample_unref);
}

GstCufTensorContents *
gst_cuf_tensor_contents_new (void)
{
  GstCufTensorContents *self = g_atomic_rc_box_new0 (GstCufTensorContents);

  self->frames = g_array_new (FALSE, FALSE, sizeof (GstCufListedFrame));
  self->slots = g_array_new (FALSE, FALSE, sizeof (GstCufListedSlot));
  g_array_set_clear_func (self->frames, clear_frame);
  return self;
}

static void
clear_contents (gpointer data)
{
  GstCufTensorContents *self = data;

  g_array_unref (self->frames);
  g_array_unref (self->slots);
  g_bytes_unref (self->labels);
}

void
gst_cuf_tensor_contents_unref (GstCufTensorContents *self)
{
  g_atomic_rc_box_release_full (self, clear_contents);
}

static GType contents_get_type (void);
G_DEFINE_BOXED_TYPE (
    GstCufTensorContents, contents, g_atomic_rc_box_acquire, gst_cuf_tensor_contents_unref)

void
gst_cuf_tensor_meta_register (void)
{
  static const gchar *tags[] = { NULL };

  gst_meta_register_custom (NAME, tags, NULL, NULL, NULL);
}

static GstStructure *
describe_frame (gconstpointer entry)
{
  const GstCufListedFrame *frame = entry;

  return gst_structure_new ("frame", "stream", G_TYPE_UINT, frame->stream, "running-time",
      G_TYPE_UINT64, frame->running_time, "sample", GST_TYPE_SAMPLE, frame->sample, "first-slot",
      G_TYPE_INT, frame->first_slot, "total-slots", G_TYPE_INT, frame->total_slots, NULL);
}

static GstStructure *
describe_slot (gconstpointer entry)
{
  const GstCufListedSlot *slot = entry;
  GstStructure *structure = gst_structure_new (
      "slot", "frame", G_TYPE_INT, slot->frame, "region-id", G_TYPE_INT, slot->region_id, NULL);

  set_rect (structure, "source-rectangle", slot->source);
  set_rect (structure, "content-rectangle", slot->content);
  if (slot->direction != GST_VIDEO_ORIENTATION_IDENTITY)
    gst_structure_set (structure, "video-direction", G_TYPE_INT, slot->direction, NULL);
  if (slot->label)
    gst_structure_set (structure, "label", G_TYPE_STRING, g_quark_to_string (slot->label), NULL);
  if (slot->detection >= 0)
    gst_structure_set (structure, "detection-id", G_TYPE_INT, slot->detection, NULL);
  return structure;
}

static void
set_list (GstStructure *structure, const gchar *field, GArray *list,
    GstStructure *(*describe) (gconstpointer entry))
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, list->len);
  for (gsize i = 0; i < list->len; i++) {
    GValue entry = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&entry, GST_TYPE_STRUCTURE),
        describe (list->data + i * g_array_get_element_size (list)));
    gst_value_array_append_and_take_value (&array, &entry);
  }
  gst_structure_take_value (structure, field, &array);
}

#if HAVE_TENSOR_META
/* Its tensor holds a buffer, which must be another one, or neither would ever be freed. */
static void
add_gstreamers_meta (GstBuffer *buffer, const CufTensorShape *shape, const gchar *name)
{
  static const GstTensorDataType types[] = { [CUF_FLOAT32] = GST_TENSOR_DATA_TYPE_FLOAT32,
    [CUF_FLOAT16] = GST_TENSOR_DATA_TYPE_FLOAT16,
    [CUF_UINT8] = GST_TENSOR_DATA_TYPE_UINT8 };
  GstTensor **tensors = g_new (GstTensor *, 1);
  GstBuffer *data = gst_buffer_new ();
  gsize dims[CUF_TENSOR_RANK];

  for (guint i = 0; i < CUF_TENSOR_RANK; i++)
    dims[i] = shape->dims[i];
  gst_buffer_append_memory (data, gst_buffer_get_memory (buffer, 0));
  tensors[0] = gst_tensor_new_simple (g_quark_from_string (name), types[shape->type], data,
      GST_TENSOR_DIM_ORDER_ROW_MAJOR, CUF_TENSOR_RANK, dims);
  gst_tensor_meta_set (gst_buffer_add_tensor_meta (buffer), 1, tensors);
}
#endif

void
gst_cuf_tensor_meta_add (GstBuffer *buffer, const GstCufTensorContents *contents, const gchar *name)
{
  GstStructure *meta = gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, NAME));

  set_shape (meta, &contents->shape);
  gst_structure_set (meta, "ends-batch", G_TYPE_BOOLEAN, contents->ends_batch, "live",
      G_TYPE_BOOLEAN, contents->is_live, NULL);
  gst_structure_set (meta, CONTENTS, contents_get_type (), contents, NULL);
  set_list (meta, "frames", contents->frames, describe_frame);
  set_list (meta, "slots", contents->slots, describe_slot);
#if HAVE_TENSOR_META
  add_gstreamers_meta (buffer, &contents->shape, name);
#endif
}

GstCufTensorContents *
gst_cuf_tensor_meta_read (GstBuffer *buffer, CufError *error)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, NAME);
  g_autoptr (GstCufTensorContents) contents = NULL;

  if (!meta ||
      !gst_structure_get (
          gst_custom_meta_get_structure (meta), CONTENTS, contents_get_type (), &contents, NULL))
    cuf_error_set (
        error, CUF_ERROR_BAD_FRAME, "the buffer has no " NAME ", so it is no tensor of cudatensor");
  else if (cuf_tensor_bytes (&contents->shape) != gst_buffer_get_size (buffer))
    cuf_error_set (
        error, CUF_ERROR_BAD_FRAME, "the buffer does not fit the dims and type of its " NAME);
  else
    return g_steal_pointer (&contents);
  return NULL;
}
