/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds the plugin to what the manual of each release has promised. */
#include "tests/interface/interface.h"

static gboolean
condition_holds (const gchar *condition)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  if (g_str_equal (condition, "cuda-build"))
    return CUF_HAVE_CUDA;
  if (g_str_equal (condition, "cuda"))
    return on_cuda ();
  if (g_str_has_prefix (condition, "<1."))
    return minor < g_ascii_strtoull (condition + strlen ("<1."), NULL, 10);
  fail_unless (g_str_has_prefix (condition, ">=1."), "unknown condition %s", condition);
  return minor >= g_ascii_strtoull (condition + strlen (">=1."), NULL, 10);
}

/* The text after the line's conditions, or NULL if one of them does not hold. */
static const gchar *
applicable_text (const Line *line)
{
  const gchar *text = line->text;
  gboolean applies = TRUE;

  for (const gchar *end; *text == '[' && (end = strstr (text, "] ")); text = end + 2) {
    g_autofree gchar *condition = g_strndup (text + 1, end - text - 1);
    applies &= condition_holds (condition);
  }
  return applies ? text : NULL;
}

/* "a {b c}" stands for "a b" and "a c". */
static GStrv
facts_in (const gchar *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text, "{}", 3);
  GStrv facts = g_strsplit (parts[1] ? parts[1] : "-", " ", 0);

  for (gchar **fact = facts; *fact; fact++) {
    g_autofree gchar *word = *fact;
    *fact = parts[1] ? g_strconcat (parts[0], word, parts[2], NULL) : g_strdup (text);
  }
  return facts;
}

GST_START_TEST (elements_keep_their_properties_and_pads)
{
  g_autoptr (GPtrArray) current = current_facts ();
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint lost = 0;

  for (const Line *line = elements_lines; line->text; line++) {
    const gchar *text = applicable_text (line);
    g_auto (GStrv) facts = text ? facts_in (text) : NULL;

    for (gchar **fact = facts; fact && *fact; fact++) {
      g_hash_table_add (seen, g_strdup (*fact));
      if (!g_ptr_array_find_with_equal_func (current, *fact, g_str_equal, NULL)) {
        g_print ("# %s: no longer so: %s\n", line->place, *fact);
        lost++;
      }
    }
  }
  const guint checked = g_hash_table_size (seen);
  for (guint i = 0; i < current->len; i++) {
    if (g_hash_table_add (seen, g_strdup (current->pdata[i])))
      g_print ("# new: %s\n", (const gchar *) current->pdata[i]);
  }
  note_description (NULL);
  fail_unless (checked > 0 && lost == 0, "%u of %u facts no longer hold", lost, checked);
}
GST_END_TEST

/* Two releases may each be a code from the definition, on opposite sides. */
static gboolean
agree (const gchar *released, const gchar *now)
{
  g_auto (GStrv) a = g_strsplit (released, " ", 0), b = g_strsplit (now, " ", 0);
  gboolean agrees = g_strv_length (a) == g_strv_length (b);

  for (guint i = 0; agrees && a[i]; i++) {
    gint64 first, second;

    agrees = g_ascii_string_to_signed (a[i], 10, G_MININT, G_MAXINT, &first, NULL) &&
            g_ascii_string_to_signed (b[i], 10, G_MININT, G_MAXINT, &second, NULL)
        ? ABS (first - second) <= 2
        : g_str_equal (a[i], b[i]);
  }
  return agrees;
}

GST_START_TEST (pictures_stay_within_their_tolerance)
{
  guint checked = 0, wrong = 0;

  for (const Line *line = pixels_lines; line->text; line++) {
    const gchar *text = applicable_text (line);
    if (!text)
      continue;

    g_auto (GStrv) sides = g_strsplit (text, " => ", 2);
    g_autofree gchar *now = describe_output (sides[0]);
    const gboolean holds = sides[1] && agree (sides[1], now);

    if (!sides[1])
      g_print ("# new: %s => %s\n", line->text, now);
    else if (!holds)
      g_print ("# %s: %s\n#   was: %s\n#   now: %s\n", line->place, sides[0], sides[1], now);
    wrong += !holds;
    checked++;
  }
  note_description (NULL);
  fail_unless (checked > 0 && wrong == 0, "%u of %u lines differ", wrong, checked);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, elements_keep_their_properties_and_pads);
  tcase_add_test (tests, pictures_stay_within_their_tolerance);
}
