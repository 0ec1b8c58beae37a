/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an application can learn about the elements without running them. */
#include "tests/interface/interface.h"

#define ADD_FACT(facts, ...) g_ptr_array_add (facts, g_strdup_printf (__VA_ARGS__))

static gchar *
value_text (const GValue *value)
{
  if (G_VALUE_HOLDS_ENUM (value))
    return g_strdup (
        g_enum_get_value (g_type_class_peek (G_VALUE_TYPE (value)), g_value_get_enum (value))
            ->value_nick);
  if (G_VALUE_HOLDS_STRING (value) && !g_value_get_string (value))
    return g_strdup ("NULL");
  return gst_value_serialize (value);
}

static void
append_flags (GString *text, guint flags)
{
  static const struct {
    guint flag;
    const gchar *name;
  } names[] = {
    { G_PARAM_READABLE, "readable" },
    { G_PARAM_WRITABLE, "writable" },
    { G_PARAM_CONSTRUCT_ONLY, "construct-only" },
    { GST_PARAM_CONTROLLABLE, "controllable" },
  };

  FOR_EACH (name, names)
  {
    if (flags & name->flag)
      g_string_append_printf (text, " %s", name->name);
  }
}

static void
append_range (GString *text, GParamSpec *spec)
{
#define APPEND_RANGE(KIND, format) \
  if (G_IS_PARAM_SPEC_##KIND (spec)) \
  g_string_append_printf (text, " range=%" format "..%" format, \
      G_PARAM_SPEC_##KIND (spec)->minimum, G_PARAM_SPEC_##KIND (spec)->maximum)

  APPEND_RANGE (INT, "d");
  APPEND_RANGE (UINT, "u");
  APPEND_RANGE (INT64, G_GINT64_FORMAT);
  APPEND_RANGE (UINT64, G_GUINT64_FORMAT);
  APPEND_RANGE (FLOAT, ".9g");
  APPEND_RANGE (DOUBLE, ".17g");
  if (GST_IS_PARAM_SPEC_ARRAY_LIST (spec) && GST_PARAM_SPEC_ARRAY_LIST (spec)->element_spec)
    g_string_append_printf (
        text, " of=%s", g_type_name (GST_PARAM_SPEC_ARRAY_LIST (spec)->element_spec->value_type));
}

/* GStreamer's base classes change with its version. Of their properties, the manual names two. */
static gboolean
is_ours (const GParamSpec *spec)
{
  static const gchar *const bases[] = { "GstObject", "GstBaseTransform", "GstAggregator", "GstBin",
    NULL };
  static const gchar *const documented[] = { "qos", "latency", NULL };

  return !g_strv_contains (bases, g_type_name (spec->owner_type)) ||
      g_strv_contains (documented, spec->name);
}

static void
add_property (GPtrArray *facts, const gchar *name, GstElement *element, GParamSpec *spec)
{
  g_autoptr (GString) text = g_string_new (g_type_name (spec->value_type));
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), spec->name, &value);
  g_autofree gchar *initial = value_text (&value);
  g_string_append_printf (text, " default=%s", initial);
  append_range (text, spec);
  append_flags (text, spec->flags);
  ADD_FACT (facts, "%s property %s %s", name, spec->name, text->str);

  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    for (const GEnumValue *v = G_PARAM_SPEC_ENUM (spec)->enum_class->values; v->value_nick; v++)
      ADD_FACT (facts, "enum %s %d %s", g_type_name (spec->value_type), v->value, v->value_nick);
  }
}

/* All but the format, without the spaces that GStreamer puts in a range. */
static GString *
other_fields (const GstStructure *structure)
{
  GString *text = g_string_new (NULL);

  for (gint i = 0; i < gst_structure_n_fields (structure); i++) {
    const gchar *field = gst_structure_nth_field_name (structure, i);
    g_autofree gchar *value = gst_value_serialize (gst_structure_get_value (structure, field));
    g_autoptr (GString) compact = g_string_new (value);

    g_string_replace (compact, " ", "", 0);
    if (!g_str_equal (field, "format"))
      g_string_append_printf (text, " %s=%s", field, compact->str);
  }
  return text;
}

static void
add_pad (GPtrArray *facts, const gchar *name, GstPadTemplate *pad)
{
  static const gchar *const presences[] = { "always", "sometimes", "request" };
  g_autoptr (GstCaps) caps = gst_caps_normalize (gst_pad_template_get_caps (pad));

  ADD_FACT (facts, "%s pad %s %s %s", name, pad->name_template,
      pad->direction == GST_PAD_SRC ? "output" : "input", presences[pad->presence]);
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    g_autofree gchar *memory = gst_caps_features_to_string (gst_caps_get_features (caps, i));
    g_autoptr (GString) fields = other_fields (structure);
    const gchar *format = gst_structure_get_string (structure, "format");

    if (format)
      g_string_append_printf (fields, " format=%s", format);
    ADD_FACT (facts, "%s pad %s %s(%s)%s", name, pad->name_template,
        gst_structure_get_name (structure), memory, fields->str);
  }
}

static void
add_signals (GPtrArray *facts, const gchar *name, GType type)
{
  guint count;
  g_autofree guint *ids = g_signal_list_ids (type, &count);

  for (guint i = 0; i < count; i++) {
    g_autoptr (GString) text = g_string_new (NULL);
    GSignalQuery signal;

    g_signal_query (ids[i], &signal);
    for (guint p = 0; p < signal.n_params; p++)
      g_string_append_printf (
          text, " %s", g_type_name (signal.param_types[p] & ~G_SIGNAL_TYPE_STATIC_SCOPE));
    ADD_FACT (facts, "%s %s %s takes%s gives %s", name,
        signal.signal_flags & G_SIGNAL_ACTION ? "action" : "signal", signal.signal_name, text->str,
        g_type_name (signal.return_type));
  }
}

static void
add_element (GPtrArray *facts, GstPluginFeature *feature)
{
  const gchar *name = GST_OBJECT_NAME (feature);
  g_autoptr (GstElement) element = parse ("%s", name);
  guint count;

  g_autofree GType *interfaces = g_type_interfaces (G_OBJECT_TYPE (element), &count);
  for (guint i = 0; i < count; i++)
    ADD_FACT (facts, "%s implements %s", name, g_type_name (interfaces[i]));

  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  for (guint i = 0; i < count; i++) {
    if (is_ours (specs[i]))
      add_property (facts, name, element, specs[i]);
  }

  add_signals (facts, name, G_OBJECT_TYPE (element));
  for (const GList *pad = gst_element_get_pad_template_list (element); pad; pad = pad->next)
    add_pad (facts, name, pad->data);
}

GPtrArray *
current_facts (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudafilters");
  GPtrArray *facts = g_ptr_array_new_with_free_func (g_free);

  for (const GList *feature = features; feature; feature = feature->next)
    add_element (facts, feature->data);
  gst_plugin_feature_list_free (features);
  return facts;
}
