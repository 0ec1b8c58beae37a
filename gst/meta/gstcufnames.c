/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/meta/gstcufnames.h"

#include "gst/input/gstcuffile.h"
#include "gst/input/gstcufnamelist.h"

enum {
  MAX_FILE_MIB = 8,
  MAX_LISTED_BYTES = 280 /* so that a message has room for the rest */
};

typedef GBytes GstCufNames;

typedef struct {
  GHashTable *keys;          /* of all the names, as a set of GQuarks */
  gboolean numbers_the_rest; /* a class without a name can occur */
  guint count;
  GQuark *names; /* 0 for a class without one */
} Names;

G_DEFINE_BOXED_TYPE (GstCufNames, gst_cuf_names, g_bytes_ref, g_bytes_unref)

static const Names *
names_of (GBytes *bytes)
{
  static const Names none = { .numbers_the_rest = TRUE };

  return bytes ? g_bytes_get_data (bytes, NULL) : &none;
}

/* The name without its case, its spaces and its choice among equal characters. */
static gchar *
fold (const gchar *name)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);
  g_autofree gchar *folded = g_utf8_casefold (valid, -1);
  g_autofree gchar *normal = g_utf8_normalize (folded, -1, G_NORMALIZE_ALL);
  GString *kept = g_string_new (NULL);

  for (const gchar *at = normal; *at; at = g_utf8_next_char (at)) {
    const gunichar character = g_utf8_get_char (at);

    if (!g_unichar_isspace (character) && g_unichar_type (character) != G_UNICODE_FORMAT)
      g_string_append_unichar (kept, character);
  }
  return g_string_free (kept, FALSE);
}

static GQuark *
new_keys (GQuark name)
{
  g_autofree gchar *folded = fold (name ? g_quark_to_string (name) : "");
  g_auto (GStrv) synonyms = g_strsplit (folded, ",", -1);
  GArray *keys = g_array_new (TRUE, FALSE, sizeof (GQuark));

  for (gchar **synonym = synonyms; *synonym; synonym++) {
    if (**synonym)
      g_array_append_vals (keys, &(GQuark){ g_quark_from_string (*synonym) }, 1);
  }
  if (*folded && keys->len == 0)
    g_array_append_vals (keys, &(GQuark){ g_quark_from_string (folded) }, 1);
  return (GQuark *) g_array_free (keys, FALSE);
}

/* Names match if they share a key. The list ends with 0, and like a GQuark it lasts for ever. */
static const GQuark *
keys_of (GQuark name)
{
  static GHashTable *known;
  static GMutex lock;
  GST_CUF_LOCK_SCOPE (&lock);

  if (!known)
    known = g_hash_table_new (NULL, NULL);

  GQuark *keys = g_hash_table_lookup (known, GUINT_TO_POINTER (name));
  if (!keys)
    g_hash_table_insert (known, GUINT_TO_POINTER (name), keys = new_keys (name));
  return keys;
}

static gboolean
has_match (const Names *self, GQuark name)
{
  for (const GQuark *key = keys_of (name); self->keys && *key; key++) {
    if (g_hash_table_contains (self->keys, GUINT_TO_POINTER (*key)))
      return TRUE;
  }
  return FALSE;
}

static void
names_free (gpointer self)
{
  g_hash_table_unref (((Names *) self)->keys);
  g_free (((Names *) self)->names);
  g_free (self);
}

GBytes *
gst_cuf_names_new (const gchar *const *list, guint count, gboolean numbers_the_rest)
{
  Names *self = g_new (Names, 1);

  *self = (Names){ g_hash_table_new (NULL, NULL), numbers_the_rest, 0, g_new (GQuark, count) };
  for (guint i = 0; i < count; i++) {
    const GQuark name = *list[i] ? g_quark_from_string (list[i]) : 0;

    if (*keys_of (name) || numbers_the_rest)
      self->names[self->count++] = name;
    for (const GQuark *key = keys_of (name); *key; key++)
      g_hash_table_add (self->keys, GUINT_TO_POINTER (*key));
  }
  return g_bytes_new_with_free_func (self, sizeof *self, names_free, self);
}

static GBytes *
parse (const gchar *text, gboolean numbers_the_rest, CufError *error)
{
  g_autoptr (GPtrArray) list = gst_cuf_name_list_parse (text, error);

  return list ? gst_cuf_names_new ((const gchar *const *) list->pdata, list->len, numbers_the_rest)
              : NULL;
}

static gboolean
is_path (const gchar *text)
{
  return g_regex_match_simple (
             "^[^,;\n]*\\.(txt|names|labels|list|csv|tsv|json|ya?ml)\\s*$|^(~|\\.{0,2})/[^,;\n]+$",
             text, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
      (strchr (text, '/') && g_file_test (text, G_FILE_TEST_IS_REGULAR));
}

GBytes *
gst_cuf_parse_class_names (const gchar *text, CufError *error)
{
  if (!is_path (text))
    return parse (text, TRUE, error);
  cuf_error_set (
      error, CUF_ERROR_INVALID, "%.200s is a file's name; give it as class-names-file", text);
  return NULL;
}

static GBytes *
read_class_names (FILE *file, guint64 size, CufError *error)
{
  if (size > MAX_FILE_MIB << 20) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is larger than %d MiB", MAX_FILE_MIB);
    return NULL;
  }

  g_autofree gchar *text = g_malloc0 (size + 1);
  if (fread (text, 1, size, file) != size || !g_utf8_validate_len (text, size, NULL)) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is not text in UTF-8; save it as that");
    return NULL;
  }

  g_autoptr (GBytes) names = parse (text, TRUE, error);
  return names && (gst_cuf_names_count (names) > 0 || cuf_invalid (error, "it has no names"))
      ? g_steal_pointer (&names)
      : NULL;
}

GBytes *
gst_cuf_parse_class_names_file (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, read_class_names, error);
}

GBytes *
gst_cuf_parse_labels (const gchar *text, CufError *error)
{
  return parse (text, FALSE, error);
}

GBytes *
gst_cuf_names_new_single (const gchar *name)
{
  return gst_cuf_names_new (&name, 1, FALSE);
}

GParamSpec *
gst_cuf_labels_param (GParamFlags flags)
{
  return g_param_spec_string ("labels", "Labels",
      "The names of the regions to take, between commas; empty takes all", NULL, flags);
}

guint
gst_cuf_names_count (GBytes *names)
{
  return names_of (names)->count;
}

static gboolean
has_name (const Names *self, guint64 number)
{
  return number < self->count && self->names[number];
}

GQuark
gst_cuf_names_get (GBytes *names, guint number)
{
  /* Looking a quark up takes a lock that all streams share. */
  static GQuark usual[1024];
  const gboolean is_usual = number < G_N_ELEMENTS (usual);
  gchar digits[16];

  if (has_name (names_of (names), number))
    return names_of (names)->names[number];
  if (is_usual && g_atomic_int_get (&usual[number]))
    return g_atomic_int_get (&usual[number]);
  g_snprintf (digits, sizeof digits, "%u", number);

  const GQuark name = g_quark_from_string (digits);
  if (is_usual)
    g_atomic_int_set (&usual[number], name);
  return name;
}

gboolean
gst_cuf_names_can_give (GBytes *names, GQuark label)
{
  const Names *self = names_of (names);
  const gchar *text = g_quark_to_string (label);
  guint64 number;

  return has_match (self, label) ||
      (self->numbers_the_rest && (text[0] != '0' || !text[1]) &&
          g_ascii_string_to_unsigned (text, 10, 0, GST_CUF_MAX_NAMES - 1, &number, NULL) &&
          !has_name (self, number));
}

gboolean
gst_cuf_labels_pick (GBytes *labels, GQuark name)
{
  return names_of (labels)->count == 0 || has_match (names_of (labels), name);
}

void
gst_cuf_names_list (GBytes *names, GString *list)
{
  for (guint i = 0; i < gst_cuf_names_count (names) && list->len <= MAX_LISTED_BYTES; i++) {
    const gchar *name = g_quark_to_string (gst_cuf_names_get (names, i));

    g_string_append_printf (list, "%s%s", list->len ? ", " : "",
        list->len + strlen (name) > MAX_LISTED_BYTES ? "\u2026" : name);
    if (g_str_has_suffix (list->str, "\u2026"))
      return;
  }
}

gboolean
gst_cuf_names_are_none (GBytes *names)
{
  return names_of (names)->count == 0 && !names_of (names)->numbers_the_rest;
}
