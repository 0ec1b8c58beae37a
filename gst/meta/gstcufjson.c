/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of results are GValueArrays. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "gst/meta/gstcufjson.h"

#include <math.h>

#include "gst/meta/gstcufcustommeta.h"
#include "gst/meta/gstcufdetails.h"

enum {
  DIGITS = 7, /* about all that a float32 has */
  MAX_DEPTH = 4
};

/* JSON has neither NaN nor text that is not Unicode. */
static json_t *
number (gdouble value)
{
  return isfinite (value) ? json_real (value) : json_null ();
}

static json_t *
text (const gchar *value)
{
  g_autofree gchar *valid = value ? g_utf8_make_valid (value, -1) : NULL;

  return valid ? json_string (valid) : json_null ();
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH */
static json_t *from_structure (const GstStructure *structure, gint depth);

/* NULL for a type that JSON has no form for. */
static json_t *
from_value (const GValue *value, gint depth)
{
  if (G_VALUE_HOLDS_INT (value) || G_VALUE_HOLDS_UINT (value))
    return json_integer (G_VALUE_HOLDS_INT (value) ? (json_int_t) g_value_get_int (value)
                                                   : (json_int_t) g_value_get_uint (value));
  if (G_VALUE_HOLDS_UINT64 (value))
    return g_value_get_uint64 (value) > G_MAXINT64
        ? json_null ()
        : json_integer ((json_int_t) g_value_get_uint64 (value));
  if (G_VALUE_HOLDS_DOUBLE (value))
    return number (g_value_get_double (value));
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return json_boolean (g_value_get_boolean (value));
  if (G_VALUE_HOLDS_STRING (value))
    return text (g_value_get_string (value));
  if (depth < MAX_DEPTH && GST_VALUE_HOLDS_STRUCTURE (value) && gst_value_get_structure (value))
    return from_structure (gst_value_get_structure (value), depth + 1);

  const GValueArray *column =
      G_VALUE_HOLDS (value, G_TYPE_VALUE_ARRAY) ? g_value_get_boxed (value) : NULL;
  if (depth == MAX_DEPTH || !(column || GST_VALUE_HOLDS_ARRAY (value)))
    return NULL;

  json_t *list = json_array ();
  for (guint i = 0; i < (column ? column->n_values : gst_value_array_get_size (value)); i++)
    json_array_append_new (list,
        from_value (column ? &column->values[i] : gst_value_array_get_value (value, i), depth + 1));
  return list;
}

/* The line has the time once. */
static json_t *
from_structure (const GstStructure *structure, gint depth)
{
  json_t *object = json_object ();

  for (gint i = 0; i < gst_structure_n_fields (structure); i++) {
    const gchar *name = gst_structure_nth_field_name (structure, i);

    if (!g_str_equal (name, "running-time"))
      json_object_set_new (
          object, name, from_value (gst_structure_get_value (structure, name), depth));
  }
  return object;
}
/* NOLINTEND(misc-no-recursion) */

/* Takes the list, and leaves an empty one out. */
static void
set_list (json_t *object, const gchar *key, json_t *list)
{
  if (json_array_size (list) > 0)
    json_object_set (object, key, list);
  json_decref (list);
}

static void
add_details (json_t *object, const GstStructure *details, CufRect box)
{
  if (!details)
    return;

  gsize n_points, n_numbers;
  const GstCufKeypoint *points = gst_cuf_details_get_points (details, &n_points);
  const gfloat *numbers = gst_cuf_details_get_embedding (details, &n_numbers);
  json_t *attributes = json_array (), *places = json_array (), *embedding = json_array ();
  GstCufAttribute attribute;

  for (guint i = 0; gst_cuf_details_get_attribute (details, i, &attribute); i++)
    json_array_append_new (attributes,
        json_pack ("{so so so}", "name", text (attribute.name), "text", text (attribute.text),
            "score", number (attribute.score)));
  for (gsize i = 0; i < n_points; i++)
    json_array_append_new (places,
        json_pack ("[ooo]", number (box.x + (gdouble) points[i].x * box.width),
            number (box.y + (gdouble) points[i].y * box.height), number (points[i].score)));
  for (gsize i = 0; i < n_numbers; i++)
    json_array_append_new (embedding, number (numbers[i]));
  set_list (object, "attributes", attributes);
  set_list (object, "points", places);
  set_list (object, "embedding", embedding);
}

static json_t *
from_region (const GstCufRegion *region)
{
  const CufRect box = region->box;
  json_t *object = json_pack ("{si so so s[iiii]}", "id", region->id, "label",
      text (g_quark_to_string (region->label)), "score", number (region->score), "box", box.x,
      box.y, box.width, box.height);
  GstCufTrackInfo track;

  if (region->meta && region->meta->parent_id > 0)
    json_object_set_new (object, "parent-id", json_integer (region->meta->parent_id));
  if (gst_cuf_region_get_track (region, &track))
    json_object_set_new (object, "track-id", json_integer ((json_int_t) (track.id & G_MAXINT64)));
  if (track.is_predicted)
    json_object_set_new (object, "predicted", json_true ());
  add_details (object, gst_cuf_details_of_region (region), box);
  return object;
}

static json_t *
from_items (GstBuffer *frame, const gchar *meta)
{
  json_t *list = json_array ();
  const GstStructure *item;

  for (guint i = 0; (item = gst_cuf_custom_meta_get_item (frame, meta, i)); i++)
    json_array_append_new (list, from_structure (item, 0));
  return list;
}

/* An analyzer's meta is called Cuda, its element's name and Meta, and has a `total`. */
static void
add_results (json_t *object, GstBuffer *frame)
{
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (frame, &state));) {
    const gchar *type = g_type_name (meta->info->type);
    const GstStructure *results = gst_meta_info_is_custom (meta->info)
        ? gst_custom_meta_get_structure ((GstCustomMeta *) meta)
        : NULL;
    guint total = 0;

    if (results && g_str_has_prefix (type, "Cuda") && g_str_has_suffix (type, "Meta") &&
        gst_structure_get_uint (results, "total", &total) && total > 0) {
      g_autofree gchar *key = g_ascii_strdown (type, (gssize) (strlen (type) - strlen ("Meta")));

      json_object_set_new (object, key, from_structure (results, 0));
    }
  }
}

gboolean
gst_cuf_json_add_frame (json_t *object, GstBuffer *frame, const GArray *regions)
{
  const gsize before = json_object_size (object);
  json_t *list = json_array ();

  for (guint i = 0; i < regions->len; i++)
    json_array_append_new (list, from_region (&g_array_index (regions, GstCufRegion, i)));
  json_object_set_new (object, "regions", list);
  set_list (object, "events", from_items (frame, GST_CUF_EVENTS_META));
  add_details (object, gst_cuf_details_of_frame (frame), (CufRect){ 0 });
  add_results (object, frame);

  const gboolean has_news = regions->len > 0 || json_object_size (object) > before + 1;
  set_list (object, "counts", from_items (frame, GST_CUF_ZONES_META));
  return has_news;
}

static int
append (const char *piece, size_t size, void *line)
{
  g_string_append_len (line, piece, (gssize) size);
  return 0;
}

GString *
gst_cuf_json_print (const json_t *value)
{
  GString *line = g_string_sized_new (1024);

  json_dump_callback (value, append, line, JSON_COMPACT | JSON_REAL_PRECISION (DIGITS));
  return g_string_append_c (line, '\n');
}

gchar *
gst_cuf_json_describe (GstBuffer *frame)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  g_autoptr (json_t) object = json_object ();

  if (!frame)
    return NULL;
  gst_cuf_regions_read (frame, NULL, regions, NULL);
  gst_cuf_json_add_frame (object, frame, regions);
  return g_string_free (gst_cuf_json_print (object), FALSE);
}
