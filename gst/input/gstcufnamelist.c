/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufnamelist.h"

#include <string.h>

#include "gst/input/gstcufyaml.h"

#define SPACES " \t\r\n"

/* A line, or what stands between two separators. */
typedef struct {
  gchar *text;
  const gchar *name; /* what follows the leading number, or NULL if there is no such number */
  guint number;
} Item;

static gboolean
set_name (GPtrArray *names, guint64 number, const gchar *name, CufError *error)
{
  if (number >= GST_CUF_MAX_NAMES)
    return cuf_invalid (error, "it has more than %d classes", GST_CUF_MAX_NAMES);
  while (names->len <= number)
    g_ptr_array_add (names, g_strdup (""));
  if (*(gchar *) names->pdata[number])
    return cuf_invalid (error, "class %u has two names", (guint) number);
  g_free (names->pdata[number]);
  names->pdata[number] = g_strstrip (g_strdup (name));
  return TRUE;
}

static gboolean
parse_number (const gchar *text, guint64 *number)
{
  return text && g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, number, NULL);
}

/* Keras lists each class as its WordNet id and then its name. */
static const gchar *
name_of_node (const GstCufNode *node)
{
  return node->first && !gst_cuf_node_is_mapping (node) ? node->last->text : node->text;
}

/* A list, a mapping from numbers to names or the reverse, or a model's settings that hold one. */
static gboolean
read_document (const gchar *text, GPtrArray *names, CufError *error)
{
  g_autoptr (GstCufTree) tree = gst_cuf_tree_new ();
  const GstCufNode *root = gst_cuf_yaml_parse (tree, text, error);

  if (!root)
    return FALSE;

  const GstCufNode *inner = gst_cuf_node_find (root, "id2label");
  inner = inner ? inner : gst_cuf_node_find (root, "names");
  GST_CUF_FOR_EACH_CHILD (child, inner && inner->first ? inner : root) {
    const gchar *name = child->key ? name_of_node (child) : child->text;
    guint64 number = names->len;

    if (child->key && !parse_number (child->key, &number))
      name = parse_number (child->text, &number) ? child->key : NULL;
    if (!name)
      return cuf_invalid (
          error, "line %u holds neither a name, nor a class's number and name", child->line);
    if (!set_name (names, number, name, error))
      return FALSE;
  }
  return TRUE;
}

/* The text as YAML, which takes in JSON and what Python prints. NULL if it is a plain list. */
static gchar *
as_document (const gchar *text)
{
  const gsize variable = strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_ ");
  const gchar *value =
      text[variable] == '=' ? text + variable + 1 + strspn (text + variable + 1, SPACES) : text;

  if (g_regex_match_simple ("^\\(\\s*['\"]", value, 0, 0) && g_str_has_suffix (value, ")"))
    return g_strdup_printf ("[%.*s]", (gint) strlen (value) - 2, value + 1);
  /* Tokens such as [UNK] are names. */
  if (*value == '{' || (*value == '[' && !g_regex_match_simple ("^\\[\\w+\\]\\s*\\S", value, 0, 0)))
    return g_strdup (value);
  if (g_regex_match_simple ("^(\"[^\"\n]*\"|'[^'\n]*') *,\\s*['\"]", text, 0, 0))
    return g_strdup_printf ("[%s]", text);
  return g_str_has_prefix (text, "- ") ||
          g_regex_match_simple ("^names *:", text, G_REGEX_MULTILINE, 0)
      ? g_strdup (text)
      : NULL;
}

/* Spreadsheets quote a cell that holds a comma, and double any quote in it. */
static gchar *
unquoted (const gchar *name)
{
  const gsize length = strlen (name);

  if (length < 2 || !strchr ("\"'", *name) || name[length - 1] != *name)
    return g_strdup (name);

  GString *inner = g_string_new_len (name + 1, (gssize) length - 2);
  g_string_replace (inner, "\"\"", "\"", 0);
  return g_string_free (inner, FALSE);
}

/* Edits the text. A spreadsheet ends each line with the separators of its empty columns. */
static Item
item_of (gchar *text)
{
  Item item = { g_strstrip (text) };

  /* A lone comma is a name, as in a list of characters. */
  for (gsize end = text[0] && text[1] ? strlen (text) : 0;
       end > 0 && strchr (",;" SPACES, text[end - 1]); end--)
    text[end - 1] = '\0';

  const gsize digits = strspn (text, G_CSET_DIGITS);
  const gchar *rest = text + digits;
  rest += (*rest == '.' || *rest == ')') && rest[1] == ' ';
  const gsize separators = strspn (rest, SPACES ":,;=");
  if (digits > 0 && digits < 10 && separators > 0 && rest[separators]) {
    item.name = rest + separators;
    item.number = (guint) g_ascii_strtoull (text, NULL, 10);
  }
  return item;
}

static gboolean
is_comment (const Item *item)
{
  return g_str_has_prefix (item->text, "# ");
}

static gboolean
is_entry (const Item *item)
{
  return item->text[strspn (item->text, ",;")] && !is_comment (item);
}

/* Where a list that numbers its names starts, after any title. `count` if it is no such list. Names
 * such as "20 km/h" start with a number too, but not with 0 and 1 in turn. */
static guint
find_numbering (const Item *items, guint count)
{
  guint first = 0, second;

  while (first < count && !items[first].name)
    first++;
  for (second = first + 1; second < count && !is_entry (&items[second]); second++)
    ;
  if (second >= count)
    return first == 0 && items[0].number == 0 ? 0 : count;
  if (!items[second].name || items[first].number > 1 || items[second].number <= items[first].number)
    return count;
  for (guint i = second; first > 0 && i < count; i++) {
    if (is_entry (&items[i]) && !items[i].name)
      return count;
  }
  return first;
}

static gboolean
read_numbered (const Item *items, guint first, guint count, GPtrArray *names, CufError *error)
{
  if (items[first].number == 1)
    return cuf_invalid (error,
        "its numbers start at 1, and classes start at 0; add class 0 if these are the model's "
        "numbers, and else give the names alone, or as a JSON list");
  for (const Item *item = items + first; item < items + count; item++) {
    if (!is_entry (item))
      continue;
    if (!item->name)
      return cuf_invalid (error, "\"%.60s\" has no number, unlike the names before it", item->text);

    g_autofree gchar *name = unquoted (item->name);
    if (!set_name (names, item->number, name, error))
      return FALSE;
  }
  return TRUE;
}

/* Between commas, an empty name holds a class's place. Of an empty line nobody can tell. */
static gboolean
read_in_order (
    const Item *items, guint count, gboolean are_lines, GPtrArray *names, CufError *error)
{
  guint empty_line = 0;

  for (guint i = 0; i < count; i++) {
    g_autofree gchar *name = unquoted (items[i].text);

    if (are_lines && is_comment (&items[i]))
      continue;
    if (are_lines && !*items[i].text) {
      empty_line = empty_line || names->len == 0 ? empty_line : i + 1;
      continue;
    }
    if (empty_line)
      return cuf_invalid (error,
          "line %u is empty, which may or may not count as a class; remove it, or give it a name",
          empty_line);
    if (!set_name (names, names->len, name, error))
      return FALSE;
  }
  return TRUE;
}

/* A list between commas may be wrapped, before or after a comma. */
static gboolean
has_a_name_a_line (const gchar *text)
{
  for (const gchar *at = strchr (text, '\n'); at; at = strchr (at, '\n')) {
    const gchar *before = at;

    while (before > text && strchr (SPACES, *before))
      before--;
    at += strspn (at, SPACES);
    if (*at && (*at != ',' && *before != ','))
      return TRUE;
  }
  /* But these are the lines of a spreadsheet with empty columns. */
  return strstr (text, ",,\n") ||
      g_regex_match_simple ("^ *\\d+,[^,\n]+,\n", text, G_REGEX_MULTILINE, 0);
}

static gboolean
read_plain_list (const gchar *text, GPtrArray *names, CufError *error)
{
  const gboolean are_lines = has_a_name_a_line (text);
  g_auto (GStrv) parts = g_strsplit (text,
      are_lines                     ? "\n"
          : strchr (text, ';')      ? ";"
          : strchr (text, ',')      ? ","
          : g_ascii_isdigit (*text) ? "\n"
                                    : "\t",
      -1);
  const guint count = g_strv_length (parts);
  g_autofree Item *items = g_new0 (Item, count + 1);

  for (guint i = 0; i < count; i++)
    items[i] = item_of (parts[i]);

  const guint first = count > 0 ? find_numbering (items, count) : 0;
  return first < count ? read_numbered (items, first, count, names, error)
                       : read_in_order (items, count, are_lines, names, error);
}

/* Takes away what editors, chats and spreadsheets put around the names. */
static gchar *
tidied (const gchar *text)
{
  static const struct {
    const gchar *condition, *pattern, *replacement;
  } steps[] = {
    { "", "\\A\\xef\\xbb\\xbf", "" },
    { "", "\\r\\n?", "\n" },
    { "", "\\A(sep=.|// .*+|```\\w*+)\\n|\\n```\\s*+\\z", "" },
    /* One line of names, among comments and empty rows. */
    { "", "\\A(?:(?:# .*+|[,;]*+)\\n)*+(.++)(?:\\n(?:# .*+|[,;]*+)$)*+\\z", "\\1" },
    /* A column of numbers, in quotes, as floats, or last. */
    { "^\"0\"[,;\\t].*+\\n\"1\"", "^\"(\\d++|\\w++(?=\".*+\\n\"0\"))\"", "\\1" },
    { "^0\\.0[,;\\t].*+\\n1\\.0", "^(\\d++)\\.0", "\\1" },
    { "^[^\\d\\n].*[,;\\t]0\\n.*[,;\\t]1$", "^(.*)[,;\\t](\\d++)$", "\\2,\\1" },
  };
  /* As UTF-8, all the text would be validated again for each match. */
  const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF;
  gchar *result = g_strdup (text);

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (GRegex) regex = g_regex_new (steps[i].pattern, flags, 0, NULL);
    gchar *next = g_regex_match_simple (steps[i].condition, result, flags, 0)
        ? g_regex_replace (regex, result, -1, 0, steps[i].replacement, 0, NULL)
        : NULL;

    if (next) {
      g_free (result);
      result = next;
    }
  }
  return g_strchomp (result);
}

GPtrArray *
gst_cuf_name_list_parse (const gchar *text, CufError *error)
{
  if (!g_utf8_validate (text, -1, NULL)) {
    cuf_error_set (error, CUF_ERROR_INVALID, "the names are not UTF-8");
    return NULL;
  }

  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *lines = tidied (text);
  g_autofree gchar *document = as_document (lines + strspn (lines, SPACES));

  return (document ? read_document (document, names, error) : read_plain_list (lines, names, error))
      ? g_steal_pointer (&names)
      : NULL;
}
