/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufsearch.h"

#include <string.h>

#define SEPARATORS "_- ."
#define SIZE_WORDS " size dim dims dimension dimensions shape res resolution width height w h "
#define ROLE(name) GST_CUF_ROLE_##name

static const struct {
  const gchar *name, *certain, *likely, *abbreviated;
} roles[GST_CUF_N_ROLES] = {
  [ROLE (MATRIX)] = { "camera_matrix",
      " cameramatrix cameramat intrinsicmatrix intrinsics intrinsic mtx k ",
      " m cm matrix cammatrix cammtx cameramtx kmatrix intrinsicsmatrix cameraintrinsics "
      "intrinsicparameters projectionparameters " },
  [ROLE (COEFFICIENTS)] = { "distortion_coefficients",
      " distortioncoefficients distortioncoeffs distcoefficients distcoeffs distcoeff distcoefs "
      "distortion dist d ",
      " distortioncoefficient distortioncoeff distortioncoefs distortionparameters "
      "distortionparams distortionmatrix distortionvector distortions distcoef distparams "
      "cameradistortion coefficients coeffs kc " },
  [ROLE (SIZE)] = { "image_size", " imagesize cameraresolution ",
      " resolution imageresolution imgsize framesize imagedimension imagedimensions dim " },
  [ROLE (RECTIFICATION)] = { "rectification_matrix", " rectificationmatrix ", " r rectification ",
      " rect rectmat rectmatrix " },
  [ROLE (PROJECTION)] = { "projection_matrix", " projectionmatrix ", " p projection ",
      " proj projmat projmatrix " },
  [ROLE (WINDOW)] = { "roi", "", " roi " },
  [ROLE (WIDTH)] = { "image_width", " imagewidth ", " imgwidth framewidth camerawidth " },
  [ROLE (HEIGHT)] = { "image_height", " imageheight ", " imgheight frameheight cameraheight " },
  [ROLE (SOME_WIDTH)] = { "width", " width ", " w cols " },
  [ROLE (SOME_HEIGHT)] = { "height", " height ", " h rows " },
  [ROLE (BINNING_X)] = { "binning_x", "", " binningx " },
  [ROLE (BINNING_Y)] = { "binning_y", "", " binningy " },
  [ROLE (MODEL)] = { "distortion_model", " distortionmodel ",
      " model cameramodel calibrationmodel lensmodel distmodel projectionmodel type cameratype "
      "modeltype lenstype distortiontype calibrationtype projectiontype " },
  [ROLE (FISHEYE)] = { "fisheye_model", " fisheyemodel ", " fisheye isfisheye usefisheye " },
  [ROLE (NAME)] = { "camera_name", " cameraname ", " name " },
  [ROLE (STRAY)] = { "", "", "" },
  [ROLE (UNKNOWN)] = { "", "", " xi newk knew newmtx mirrorparameters " },
  [ROLE (FX)] = { "fx", "", " fx fu mu " },
  [ROLE (FY)] = { "fy", "", " fy fv mv " },
  [ROLE (CX)] = { "cx", "", " cx cu ppx u0 " },
  [ROLE (CY)] = { "cy", "", " cy cv ppy v0 " },
#define NUMBER(name) \
  { \
#name, "", " " #name " " \
  }
  NUMBER (k1),
  NUMBER (k2),
  NUMBER (p1),
  NUMBER (p2),
  NUMBER (k3),
  NUMBER (k4),
  NUMBER (k5),
  NUMBER (k6),
  NUMBER (s1),
  NUMBER (s2),
  NUMBER (s3),
  NUMBER (s4),
  NUMBER (taux),
  NUMBER (tauy),
};

/* A key with one of these in it seems to matter, unless it is about errors or options. */
static const gchar *const weighty_words[] = { "fisheye", "distortion", "rectif", "skew", "binning",
  "newcam", "matrixnew", "optimal", "omni", "tangential", "radial", NULL };
static const gchar *const idle_words[] = { "std", "err", "sigma", "flag", "fix", "zero", NULL };

/* A mapping that is being searched. */
typedef struct {
  GPtrArray *blocks;
  GHashTable *meanings;      /* from a spelling to a GstCufEntry without a node */
  GHashTable *abbreviations; /* likewise */
  GstCufKeys *own;
  GTree *labelled; /* its other blocks, by their labels */
} Scope;

const gchar *
gst_cuf_role_name (GstCufRole role)
{
  return roles[role].name;
}

/* In lower case, without separators or no-break spaces. */
static void
spell (const gchar *word, gsize length, gchar spelling[GST_CUF_MAX_WORD + 1])
{
  for (gsize i = 0; i < MIN (length, GST_CUF_MAX_WORD) && word[i]; i++) {
    if (word[i] == '\xc2' && word[i + 1] == '\xa0')
      i++;
    else if (!strchr ("_- ", word[i]))
      *spelling++ = g_ascii_tolower (word[i]);
  }
  *spelling = '\0';
}

gboolean
gst_cuf_is_spelled (const gchar *word, const gchar *spellings)
{
  gchar spelling[GST_CUF_MAX_WORD + 1];

  spell (word, GST_CUF_MAX_WORD, spelling);
  g_autofree gchar *spaced = g_strconcat (" ", spelling, " ", NULL);
  return strstr (spellings, spaced) != NULL;
}

static GHashTable *
index_meanings (gboolean abbreviated)
{
  GHashTable *meanings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (GstCufRole role = 0; role < GST_CUF_N_ROLES; role++) {
    for (gint certain = 0; certain < 2; certain++) {
      const gchar *spellings = certain ? roles[role].certain : roles[role].likely;

      if (abbreviated)
        spellings = certain ? NULL : roles[role].abbreviated;

      g_auto (GStrv) words = g_strsplit (spellings ? spellings : "", " ", 0);
      const GstCufEntry meaning = { role, certain };

      for (gchar **word = words; *word; word++) {
        if (**word)
          g_hash_table_insert (meanings, g_strdup (*word), g_memdup2 (&meaning, sizeof meaning));
      }
    }
  }
  return meanings;
}

/* What a part of a node's key means, or NULL. The value tells k1 and p1 from K1 and P1. */
static const GstCufEntry *
look_up (GHashTable *meanings, const GstCufNode *node, const gchar *part, gsize length)
{
  gchar spelling[GST_CUF_MAX_WORD + 1];

  spell (part, length, spelling);
  const GstCufEntry *meaning = g_hash_table_lookup (meanings, spelling);
  return meaning && (meaning->role < ROLE (FX) || node->text) ? meaning : NULL;
}

static gboolean
is_between_words (const gchar *at)
{
  return strchr (SEPARATORS, at[-1]) || strchr (SEPARATORS, *at) ||
      (g_ascii_islower (at[-1]) && g_ascii_isupper (*at)) ||
      g_ascii_isdigit (at[-1]) != g_ascii_isdigit (*at);
}

gboolean
gst_cuf_has_word (const gchar *key, const gchar *spellings)
{
  gsize starts[2] = { 0 }; /* of this word and the one before */

  for (gsize end = 1; end <= GST_CUF_MAX_WORD && key[end - 1]; end++) {
    if (strchr (SEPARATORS, key[end - 1]) || !is_between_words (key + end))
      continue;
    starts[0] += strspn (key + starts[0], SEPARATORS);
    for (gsize i = 0; i < G_N_ELEMENTS (starts); i++) {
      g_autofree gchar *words = g_strndup (key + starts[i], end - starts[i]);

      if (gst_cuf_is_spelled (words, spellings))
        return TRUE;
    }
    starts[1] = starts[0];
    starts[0] = end;
  }
  return FALSE;
}

/* The meaning of the longest part at either end of a key. The rest is its label. */
static const GstCufEntry *
split_key (GHashTable *meanings, const GstCufNode *node, gchar **label)
{
  const gchar *key = node->key;
  const gsize length = strlen (key);
  const GstCufEntry *meaning = NULL;

  if (length > GST_CUF_MAX_WORD || (meaning = look_up (meanings, node, key, length)))
    return meaning;
  for (gsize rest = 1; rest < length && !meaning; rest++) {
    const gsize part = length - rest;

    if (is_between_words (key + part) && !strchr (SEPARATORS, key[part - 1]) &&
        (meaning = look_up (meanings, node, key, part)))
      *label = g_strdup (key + part + strspn (key + part, SEPARATORS));
    else if (is_between_words (key + rest) && !strchr (SEPARATORS, key[rest]) &&
        (meaning = look_up (meanings, node, key + rest, part)))
      *label = g_strndup (key, rest - (strchr (SEPARATORS, key[rest - 1]) != NULL));
  }
  return meaning;
}

static gboolean
has_any (const gchar *spelling, const gchar *const *words)
{
  while (*words && !strstr (spelling, *words))
    words++;
  return *words != NULL;
}

static gboolean
seems_to_matter (const GstCufNode *node)
{
  gchar spelling[GST_CUF_MAX_WORD + 1];

  spell (node->key, GST_CUF_MAX_WORD, spelling);
  return (node->flaw && g_str_equal (spelling, "<<")) ||
      (has_any (spelling, weighty_words) && !has_any (spelling, idle_words));
}

static void
free_keys (gpointer data)
{
  GstCufKeys *keys = data;

  g_free (keys->name);
  g_array_unref (keys->entries);
  g_free (keys);
}

static GstCufKeys *
add_block (GPtrArray *blocks, const GstCufKeys *outer, const gchar *name)
{
  GstCufKeys *keys = g_new (GstCufKeys, 1);

  *keys = (GstCufKeys){ g_strndup (name, GST_CUF_MAX_WORD), outer, NULL,
    g_array_new (FALSE, FALSE, sizeof (GstCufEntry)) };
  g_ptr_array_add (blocks, keys);
  return keys;
}

static void
add_entry (GstCufKeys *keys, GstCufEntry entry)
{
  if (keys->entries->len <= GST_CUF_MAX_ENTRIES)
    g_array_append_val (keys->entries, entry);
}

static GstCufKeys *
labelled_block (Scope *scope, const gchar *label)
{
  GstCufKeys *keys = g_tree_lookup (scope->labelled, label);

  if (!keys) {
    keys = add_block (scope->blocks, scope->own, label);
    g_tree_insert (scope->labelled, keys->name, keys);
  }
  return keys;
}

static gboolean
link_stem (gpointer label, gpointer keys, gpointer labelled)
{
  g_autofree gchar *stem = g_strndup (label, strcspn (label, G_CSET_DIGITS));

  if (!g_str_equal (stem, label))
    ((GstCufKeys *) keys)->stem = g_tree_lookup (labelled, stem);
  return FALSE;
}

static gint
compare_labels (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (a, b);
}

/* Whether a node holds keys of its own, and is not just a way to write a value. */
static gboolean
holds_keys (const GstCufNode *node)
{
  const GstCufNode *data = gst_cuf_node_find (node, "data");

  if (gst_cuf_node_is_mapping (node))
    return !data || gst_cuf_node_is_mapping (data);
  return node->first && gst_cuf_node_is_mapping (node->first);
}

/* Unlike a pose, it has a principal point and no rotation. */
static gboolean
is_projection (const GstCufNumbers *numbers)
{
  const gdouble *v = numbers->values;

  return numbers->count == 12 && v[2] > 0 && v[4] == 0 && v[8] == 0 && v[9] == 0 && v[10] == 1;
}

/* Abbreviations also serve as labels, as in K_rect. So they count only once the cameras are known,
 * with a camera's label and a matrix of the right size. */
static void
search_again (const Scope *scope, const GstCufNode *node)
{
  g_autofree gchar *label = NULL, *other_label = NULL;
  GstCufTable table;

  if (!node->key || holds_keys (node) || !gst_cuf_node_read_table (node, &table, NULL))
    return;

  const GstCufEntry *meaning = split_key (scope->abbreviations, node, &label);
  GstCufKeys *owner = label && *label ? g_tree_lookup (scope->labelled, label) : scope->own;
  if (meaning && owner && table.numbers.count == (meaning->role == ROLE (PROJECTION) ? 12 : 9) &&
      (gst_cuf_keys_find (owner, ROLE (MATRIX)) || gst_cuf_keys_find (owner, ROLE (FX))) &&
      !gst_cuf_keys_find (owner, meaning->role)) {
    add_entry (owner, (GstCufEntry){ meaning->role, FALSE, node });
  } else if (is_projection (&table.numbers) && !gst_cuf_keys_find (scope->own, ROLE (STRAY))) {
    meaning = split_key (scope->meanings, node, &other_label);
    if (!meaning || meaning->role != ROLE (PROJECTION))
      add_entry (scope->own, (GstCufEntry){ ROLE (STRAY), FALSE, node });
  }
}

/* Numbers, or text such as 640x480. */
static gboolean
read_sides (const GstCufNode *node, GstCufNumbers *numbers)
{
  GstCufTable table;

  if (node->text) {
    g_autofree gchar *text = g_strdelimit (g_strndup (node->text, GST_CUF_MAX_WORD), "xX", ' ');
    return gst_cuf_numbers_parse (text, (const gint[]){ 1, 2, 3, 0 }, numbers, NULL);
  }
  if (!gst_cuf_node_read_table (node, &table, NULL))
    return FALSE;
  *numbers = table.numbers;
  return TRUE;
}

/* The tree's depth bounds this recursion. NOLINTBEGIN(misc-no-recursion) */
static void search_block (
    const Scope *outer, const GstCufKeys *around, const GstCufNode *node, const gchar *name);

/* `group` is the entry whose value holds this key, as in distortion: {k1: 0.1}, or NULL. The keys
 * of a group count as those of the block around it. */
static void
search_key (Scope *scope, GstCufKeys *keys, const GstCufNode *node, const GstCufEntry *group)
{
  g_autofree gchar *label = NULL;
  const GstCufEntry *meaning = group && gst_cuf_is_spelled (node->key, " parameters params values ")
      ? group
      : split_key (scope->meanings, node, &label);
  GstCufKeys *owner = label && *label ? labelled_block (scope, label) : keys;

  if (!meaning) {
    if ((!holds_keys (node) && seems_to_matter (node)) ||
        (node->text && gst_cuf_is_spelled (node->text, GST_CUF_FISHEYES)))
      add_entry (keys, (GstCufEntry){ ROLE (UNKNOWN), FALSE, node });
    search_block (scope, keys, node, node->key);
    return;
  }

  const GstCufEntry entry = { meaning->role, meaning->is_certain && (!group || group->is_certain),
    node };
  if (!holds_keys (node) || entry.role == ROLE (WINDOW) || entry.role == ROLE (UNKNOWN)) {
    add_entry (owner, entry);
    if (owner != keys && seems_to_matter (node))
      add_entry (keys, (GstCufEntry){ ROLE (UNKNOWN), FALSE, node });
  } else if (entry.role <= ROLE (SIZE) && gst_cuf_node_is_mapping (node)) {
    GST_CUF_FOR_EACH_CHILD (child, node) {
      if (child->key)
        search_key (scope, owner, child, &entry);
    }
  } else {
    search_block (scope, keys, node, node->key);
  }
}

static void
search_block (
    const Scope *outer, const GstCufKeys *around, const GstCufNode *node, const gchar *name)
{
  if (!node->first && around)
    return;

  g_autoptr (GTree) labelled = g_tree_new (compare_labels);
  Scope scope = { outer->blocks, outer->meanings, outer->abbreviations,
    add_block (outer->blocks, around, name), labelled };
  const guint count = scope.blocks->len;
  guint index = 0;

  GST_CUF_FOR_EACH_CHILD (child, node) {
    if (child->key) {
      search_key (&scope, scope.own, child, NULL);
    } else if (child->first) {
      g_autofree gchar *place = g_strdup_printf ("[%u]", index);
      search_block (&scope, scope.own, child, place);
    }
    index++;
  }
  GST_CUF_FOR_EACH_CHILD (child, node)
    search_again (&scope, child);
  g_tree_foreach (labelled, link_stem, labelled);
  if (around && scope.blocks->len == count && scope.own->entries->len == 0)
    g_ptr_array_remove_index (scope.blocks, count - 1);
}

/* A size is one value, which may end in a count of channels, or two single numbers in turn. */
static void
search_sizes (GArray *sizes, const GstCufNode *node, gboolean is_size)
{
  GstCufSize pair = { 0 };

  GST_CUF_FOR_EACH_CHILD (child, node) {
    const gboolean says_size = child->key && gst_cuf_has_word (child->key, SIZE_WORDS);
    GstCufNumbers numbers;

    if (holds_keys (child)) {
      search_sizes (sizes, child, says_size);
    } else if (child->key && (says_size || is_size) && read_sides (child, &numbers)) {
      if (numbers.count == 1) {
        pair = (GstCufSize){ { pair.sides[1], numbers.values[0] },
          says_size ? child->key : node->key };
        g_array_append_val (sizes, pair);
      } else if (numbers.count == 2 || (numbers.count == 3 && numbers.values[2] <= 4)) {
        const GstCufSize size = { { numbers.values[0], numbers.values[1] }, child->key };
        g_array_append_val (sizes, size);
      }
    }
  }
}
/* NOLINTEND(misc-no-recursion) */

GArray *
gst_cuf_search_sizes (const GstCufNode *root)
{
  GArray *sizes = g_array_new (FALSE, FALSE, sizeof (GstCufSize));

  search_sizes (sizes, root, FALSE);
  return sizes;
}

GPtrArray *
gst_cuf_search (const GstCufNode *root)
{
  g_autoptr (GHashTable) meanings = index_meanings (FALSE);
  g_autoptr (GHashTable) abbreviations = index_meanings (TRUE);
  const Scope scope = { g_ptr_array_new_with_free_func (free_keys), meanings, abbreviations };

  search_block (&scope, NULL, root, "");
  return scope.blocks;
}

const GstCufEntry *
gst_cuf_keys_find (const GstCufKeys *keys, GstCufRole role)
{
  const GstCufEntry *found = NULL;

  for (guint i = 0; i < keys->entries->len; i++) {
    const GstCufEntry *entry = &g_array_index (keys->entries, GstCufEntry, i);

    if (entry->role == role && (!found || entry->is_certain > found->is_certain))
      found = entry;
  }
  return found;
}
