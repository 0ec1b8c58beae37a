/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufcalibration.h"

#include <string.h>

#include "gst/input/gstcufxml.h"
#include "gst/input/gstcufyaml.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define USE_FILE_STORAGE "write the matrix and the coefficients with cv2.FileStorage, or as JSON"

enum {
  MAX_FILE_BYTES = 4 << 20,
  MAX_CAMERAS = 256
};

/* What a file that could not be read may be instead. */
static const struct {
  const gchar *pattern, *message;
} other_forms[] = {
  { "\\APK\\x03\\x04", "it is a zip archive, such as numpy.savez's .npz; " USE_FILE_STORAGE },
  { "\\A\\x93NUMPY", "it is NumPy's .npy, which only cudaremap takes; " USE_FILE_STORAGE },
  { "\\A\\x80[\\x02-\\x05]", "it is a Python pickle; " USE_FILE_STORAGE },
  { "\\AMATLAB ", "it is MATLAB's .mat; " USE_FILE_STORAGE },
  { "\\A\\x1f\\x8b", "it is compressed with gzip; unpack it first" },
  { "\\A(\\xff\\xfe|\\xfe\\xff)", "it is UTF-16; save it as UTF-8" },
  { "^(P[0-3]|[KP]_(rect_)?0[0-3]):( ++[-+.0-9eE]++){9}",
      "it is KITTI's text; give one camera's K, D, R_rect and P_rect as camera-matrix, "
      "dist-coeffs, rectification and new-camera-matrix" },
  { "^camera matrix *+\\r?$",
      "it is ROS's .ini form; turn it into YAML with camera_calibration_parsers' convert" },
  { "^\\[[A-Za-z][\\w /]*+\\]\\r?$",
      "it is an .ini file; " USE_FILE_STORAGE ", or use ROS's camera_calibration_parsers" },
  { "^```", "it has Markdown's ``` lines; remove them" },
  { "!!python/object/apply:numpy",
      "it holds NumPy's objects; call tolist() on each array before yaml.dump" },
};

/* The first line that has one outside a comment, or 0. */
static guint
find_no_break_space (const gchar *text)
{
  gboolean in_comment = FALSE;

  for (guint line = 1; *text; text++) {
    line += *text == '\n';
    in_comment = *text == '#' || (in_comment && *text != '\n');
    if (!in_comment && text[0] == '\xc2' && text[1] == '\xa0')
      return line;
  }
  return 0;
}

/* A parser's complaint about a file of another kind would only mislead. */
static void
explain (const gchar *text, const CufError *cause, CufError *error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (other_forms); i++) {
    if (g_regex_match_simple (other_forms[i].pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
      cuf_error_set (error, CUF_ERROR_INVALID, "%s", other_forms[i].message);
      return;
    }
  }

  const guint line = find_no_break_space (text);
  if (line)
    (void) cuf_reword (error, *cause,
        "line %u has a no-break space (U+00A0); use plain spaces (%s)", line, cause->message);
  else
    (void) cuf_reword (error, *cause, "%s", cause->message);
}

static const GstCufNode *
parse (GstCufTree *tree, const gchar *bytes, CufError *error)
{
  /* Other encodings differ only in comments and names. */
  g_autofree gchar *valid = g_utf8_make_valid (bytes, -1);
  const gchar *text =
      valid + (g_str_has_prefix (valid, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);
  const gchar *start = text + strspn (text, " \t\r\n");

  return (start[0] == '<' && start[1] != '<' ? gst_cuf_xml_parse : gst_cuf_yaml_parse) (
      tree, text, error);
}

static void
name_candidate (GstCufCandidate *candidate, const GstCufKeys *keys)
{
  const GstCufEntry *given = gst_cuf_keys_find (keys, GST_CUF_ROLE_NAME);
  g_autoptr (GString) path = g_string_new (NULL);

  if (given && given->node->text)
    g_strlcpy (candidate->given_name, given->node->text, sizeof candidate->given_name);
  g_strlcpy (candidate->name, keys->name, sizeof candidate->name);
  for (; keys->outer; keys = keys->outer) {
    if (path->len && path->str[0] != '[')
      g_string_prepend_c (path, '.');
    g_string_prepend (path, keys->name);
  }
  g_strlcpy (candidate->path, path->str, sizeof candidate->path);
}

static gboolean
is_camera (const GstCufKeys *keys)
{
  return gst_cuf_keys_have_matrix (keys) && gst_cuf_keys_have_coefficients (keys);
}

/* A rectification that belongs to no camera, as R1 and P1 beside K_left, or NULL. */
static const GstCufEntry *
find_stray_projection (const GPtrArray *blocks)
{
  for (guint i = 0; i < blocks->len; i++) {
    const GstCufKeys *keys = blocks->pdata[i];
    const GstCufEntry *projection = gst_cuf_keys_find (keys, GST_CUF_ROLE_PROJECTION);
    const GstCufEntry *stray = gst_cuf_keys_find (keys, GST_CUF_ROLE_STRAY);

    if (stray)
      return stray;
    if (projection && !projection->node->text && !is_camera (keys) &&
        gst_cuf_keys_find (keys, GST_CUF_ROLE_RECTIFICATION))
      return projection;
  }
  return NULL;
}

static void
add_candidate (
    GArray *candidates, const GstCufKeys *keys, const GArray *sizes, const GstCufEntry *stray)
{
  GstCufCandidate candidate = { 0 };

  name_candidate (&candidate, keys);
  if (gst_cuf_camera_read_lens (keys, &candidate.camera, &candidate.error) &&
      gst_cuf_camera_read_size (keys, sizes, &candidate.camera, &candidate.error) && stray &&
      !gst_cuf_keys_find (keys, GST_CUF_ROLE_PROJECTION))
    gst_cuf_camera_remark (&candidate.camera,
        "%.40s is ignored, since its key does not make it this camera's projection",
        stray->node->key);
  g_array_append_val (candidates, candidate);
}

static gboolean
check_candidate (const GstCufCandidate *candidate, CufError *error)
{
  return candidate->error.kind == CUF_ERROR_NONE ||
      cuf_reword (error, candidate->error, "%s%s%s", candidate->path, *candidate->path ? ": " : "",
          candidate->error.message);
}

/* The block that comes nearest to being a camera, so that the message says what it lacks. */
static const GstCufKeys *
find_nearest (const GPtrArray *blocks)
{
  for (guint i = 0; i < blocks->len; i++) {
    if (gst_cuf_keys_have_matrix (blocks->pdata[i]))
      return blocks->pdata[i];
  }
  return blocks->pdata[0];
}

static GBytes *
find_cameras (const GstCufNode *root, CufError *error)
{
  g_autoptr (GPtrArray) blocks = gst_cuf_search (root);
  g_autoptr (GArray) sizes = gst_cuf_search_sizes (root);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (GstCufCandidate));
  const GstCufEntry *stray = find_stray_projection (blocks);
  gboolean any_is_good = FALSE;

  for (guint i = 0; i < blocks->len && found->len < MAX_CAMERAS; i++) {
    if (is_camera (blocks->pdata[i]) && !gst_cuf_keys_are_blank (blocks->pdata[i]))
      add_candidate (found, blocks->pdata[i], sizes, stray);
  }
  if (found->len == 0)
    add_candidate (found, find_nearest (blocks), sizes, NULL);

  const GstCufCandidate *candidates = (const GstCufCandidate *) found->data;
  for (guint i = 0; i < found->len; i++)
    any_is_good |= check_candidate (&candidates[i], NULL);
  if (!any_is_good) {
    check_candidate (candidates, error);
    return NULL;
  }

  const gsize size = found->len * sizeof *candidates;
  GstCufCalibration *calibration = g_malloc (sizeof *calibration + size);
  calibration->count = found->len;
  memcpy (calibration->candidates, candidates, size);
  return g_bytes_new_take (calibration, sizeof *calibration + size);
}

GBytes *
gst_cuf_calibration_read (FILE *file, guint64 size, CufError *error)
{
  const gsize length = MIN (size, MAX_FILE_BYTES);
  g_autofree gchar *text = g_malloc0 (length + 1);
  g_autoptr (GstCufTree) tree = gst_cuf_tree_new ();
  const GstCufNode *root = NULL;
  CufError cause = { 0 };

  if (fread (text, 1, length, file) < length || strlen (text) < length)
    cuf_error_set (&cause, CUF_ERROR_INVALID, "it is not UTF-8 text");
  else if (size > MAX_FILE_BYTES)
    cuf_error_set (&cause, CUF_ERROR_INVALID,
        "it has %" G_GUINT64_FORMAT " bytes, and the limit is %d", size, MAX_FILE_BYTES);
  else
    root = parse (tree, text, &cause);

  GBytes *calibration = root ? find_cameras (root, &cause) : NULL;
  if (!calibration)
    explain (text, &cause, error);
  return calibration;
}

/* The number that a name ends in, or 1 for a left camera and 2 for a right one, or else -1. */
static gint64
number_of (const GstCufCandidate *candidate)
{
  g_autofree gchar *name = g_ascii_strdown (candidate->name, -1);
  const gchar *digits = name + strlen (name);

  while (digits > name && g_ascii_isdigit (digits[-1]))
    digits--;
  if (*digits)
    return g_ascii_strtoll (digits, NULL, 10);
  if (strstr (name, "left") || g_str_equal (name, "l"))
    return 1;
  return strstr (name, "right") || g_str_equal (name, "r") ? 2 : -1;
}

/* Ways to name a camera, from the most exact. */
typedef enum {
  BY_PATH,
  BY_NAME,
  BY_GIVEN_NAME,
  BY_NUMBER,
  N_WAYS
} Way;

static gboolean
answers_to (const GstCufCalibration *calibration, guint index, const gchar *name, Way way)
{
  const GstCufCandidate *candidate = &calibration->candidates[index];

  /* Of Camera and Camera2, the first has no number. */
  if (way == BY_NUMBER && calibration->count == 2 && number_of (candidate) < 0)
    return g_str_equal (name, "1") && number_of (&calibration->candidates[1 - index]) == 2;
  if (way == BY_NUMBER)
    return (g_str_equal (name, "1") || g_str_equal (name, "2")) &&
        number_of (candidate) == *name - '0';
  return g_ascii_strcasecmp (name,
             way == BY_PATH       ? candidate->path
                 : way == BY_NAME ? candidate->name
                                  : candidate->given_name) == 0;
}

static const GstCufCandidate *
find_named (const GstCufCalibration *calibration, const gchar *name)
{
  Way ways = N_WAYS;

  /* Beside a cam0, 1 could mean either. */
  for (guint i = 0; i < calibration->count; i++) {
    if (number_of (&calibration->candidates[i]) == 0)
      ways = BY_NUMBER;
  }
  for (Way way = 0; way < ways; way++) {
    const GstCufCandidate *match = NULL;
    guint matches = 0;

    for (guint i = 0; i < calibration->count; i++) {
      if (answers_to (calibration, i, name, way)) {
        match = &calibration->candidates[i];
        matches++;
      }
    }
    if (matches)
      return matches == 1 ? match : NULL;
  }
  return NULL;
}

/* The names of the cameras, between commas. */
static gchar *
list_names (const GstCufCalibration *calibration, gboolean only_good)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < calibration->count; i++) {
    const GstCufCandidate *candidate = &calibration->candidates[i];

    if (*candidate->path && (!only_good || check_candidate (candidate, NULL)))
      g_string_append_printf (names, "%s%s", names->len ? ", " : "", candidate->path);
  }
  return g_string_free (names, FALSE);
}

gboolean
gst_cuf_calibration_pick (
    const GstCufCalibration *calibration, const gchar *name, GstCufCamera *camera, CufError *error)
{
  const GstCufCandidate *first = calibration->candidates;
  const GstCufCandidate *picked = name           ? find_named (calibration, name)
      : calibration->count == 1 || !*first->path ? first
                                                 : NULL;
  g_autofree gchar *names = list_names (calibration, picked != NULL);

  if (!picked && !name)
    return cuf_invalid (error, "it has several cameras; set camera to one of: %s", names);
  if (!picked && !*names)
    return cuf_invalid (error, "its one camera is not named \"%.40s\"; leave camera unset", name);
  if (!picked)
    return cuf_invalid (error, "\"%.40s\" does not pick one of its cameras: %s", name, names);
  if (!check_candidate (picked, error))
    return FALSE;

  *camera = picked->camera;
  if (!name && !*picked->path && *names)
    gst_cuf_camera_remark (
        camera, "the camera at its top level is used, and camera can pick: %s", names);
  return TRUE;
}
