/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufformats.h"

#include "gst/memory/gstcufcuda.h"
#include "gst/memory/gstcufvideoinfo.h"

static void
append_formats (
    const GstCufFormats *self, GstCaps *caps, const gchar *feature, gint height_multiple)
{
  GValue formats = G_VALUE_INIT, name = G_VALUE_INIT, heights = G_VALUE_INIT;

  g_value_init (&formats, GST_TYPE_LIST);
  for (guint i = 0; i < self->count; i++) {
    const CufFormat *format = self->list[i];

    if (!feature || gst_cuf_cuda_height_multiple (format) == height_multiple) {
      g_value_set_static_string (g_value_init (&name, G_TYPE_STRING), format->name);
      gst_value_list_append_and_take_value (&formats, &name);
    }
  }
  if (gst_value_list_get_size (&formats) > 0) {
    GstStructure *structure = gst_structure_new_empty (gst_cuf_media_type (self->list[0]));

    gst_structure_set_value (structure, "format",
        gst_value_list_get_size (&formats) > 1 ? &formats : gst_value_list_get_value (&formats, 0));
    gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, CUF_MAX_SIZE, NULL);
    gst_value_set_int_range_step (g_value_init (&heights, GST_TYPE_INT_RANGE), height_multiple,
        CUF_MAX_SIZE, height_multiple);
    gst_structure_take_value (structure, "height", &heights);
    gst_structure_set (structure, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
    gst_caps_append_structure_full (
        caps, structure, feature ? gst_caps_features_from_string (feature) : NULL);
  }
  g_value_unset (&formats);
}

GstCufFormats *
gst_cuf_formats_new (const gchar *const *names, guint count)
{
  GstCufFormats *self = g_malloc0 (sizeof *self + count * sizeof self->list[0]);

  self->count = count;
  for (guint i = 0; i < count; i++) {
    self->list[i] = cuf_format_by_name (names[i]);
    g_assert (self->list[i]);
  }

  self->plain = gst_caps_new_empty ();
  append_formats (self, self->plain, NULL, 1);
  self->with_cuda_memory = gst_caps_copy (self->plain);
  for (gint multiple = 1; multiple <= 2; multiple++)
    append_formats (self, self->with_cuda_memory, GST_CUF_CUDA_FEATURE, multiple);
  GST_MINI_OBJECT_FLAG_SET (self->plain, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  GST_MINI_OBJECT_FLAG_SET (self->with_cuda_memory, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return self;
}

GstCufFormats *
gst_cuf_formats_allow_alternate (GstCufFormats *self)
{
  self->alternate = gst_caps_copy (self->plain);
  gst_caps_set_simple (self->alternate, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
  gst_caps_set_features_simple (
      self->alternate, gst_caps_features_from_string (GST_CAPS_FEATURE_FORMAT_INTERLACED));
  GST_MINI_OBJECT_FLAG_SET (self->alternate, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_caps_append (self->plain, gst_caps_copy (self->alternate));
  gst_caps_append (self->with_cuda_memory, gst_caps_copy (self->alternate));
  return self;
}

const GstCufFormats *
gst_cuf_formats_new_bayer (void)
{
  g_autofree const gchar **names = g_new0 (const gchar *, cuf_n_bayer_formats);

  for (gint i = 0; i < cuf_n_bayer_formats; i++)
    names[i] = cuf_bayer_formats[i].name;
  return gst_cuf_formats_new (names, cuf_n_bayer_formats);
}

gboolean
gst_cuf_formats_have (const GstCufFormats *self, const CufFormat *format)
{
  for (guint i = 0; i < self->count; i++) {
    if (self->list[i] == format)
      return TRUE;
  }
  return FALSE;
}

/* The first of our formats in a list of them, or NULL. */
static const gchar *
find_fastest (const GValue *list)
{
  static const gchar *const order[] = { GST_CUF_VIDEO_FORMATS };

  for (gsize i = 0; list && GST_VALUE_HOLDS_LIST (list) && i < G_N_ELEMENTS (order); i++) {
    for (guint j = 0; j < gst_value_list_get_size (list); j++) {
      if (g_str_equal (g_value_get_string (gst_value_list_get_value (list, j)), order[i]))
        return order[i];
    }
  }
  return NULL;
}

/* Elements on the way upstream reorder a list, but keep the order of the entries. So the fastest
 * format of each gets an entry of its own. */
void
gst_cuf_answer_with_formats (GstQuery *query, GstCaps *caps)
{
  g_autoptr (GstCaps) result = gst_caps_new_empty ();
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) wanted = filter
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (caps);
  for (guint i = 0; i < gst_caps_get_size (wanted); i++) {
    const gchar *fastest =
        find_fastest (gst_structure_get_value (gst_caps_get_structure (wanted, i), "format"));

    if (fastest) {
      GstCaps *first = gst_caps_copy_nth (wanted, i);

      gst_caps_set_simple (first, "format", G_TYPE_STRING, fastest, NULL);
      result = gst_caps_merge (result, first);
    }
    result = gst_caps_merge (result, gst_caps_copy_nth (wanted, i));
  }
  gst_query_set_caps_result (query, result);
}

GstCaps *
gst_cuf_formats_caps (const GstCufFormats *self, gboolean with_cuda_memory)
{
  return with_cuda_memory ? self->with_cuda_memory : self->plain;
}

void
gst_cuf_formats_add_template (const GstCufFormats *self, GstElementClass *klass, const gchar *name,
    GstPadDirection direction, GType pad_type)
{
  GstCaps *caps = self->with_cuda_memory;

  gst_element_class_add_pad_template (klass,
      pad_type == GST_TYPE_PAD
          ? gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps)
          : gst_pad_template_new_with_gtype (name, direction, GST_PAD_ALWAYS, caps, pad_type));
}
