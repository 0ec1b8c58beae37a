/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Models of transformers and of timm, with their JSON files beside them or a folder up. */
#include <math.h>

#include "gst/input/gstcuffile.h"
#include "gst/model/gstcufcard.h"

#define CONFIG "config.json"
#define PREPROCESSOR "preprocessor_config.json"

enum {
  MAX_FILE_MIB = 8,
  /* ConvNeXt's processor, which ResNet shares, crops only below this size. */
  LEAST_UNCROPPED = 384,
  PILLOW_NEAREST = 0,
  PILLOW_BILINEAR = 2
};

static gchar *
find_file (const GstCufSession *session, const gchar *name)
{
  g_autofree gchar *folder = g_path_get_dirname (session->path);

  for (gint up = 0; up < 2; up++) {
    g_autofree gchar *path = g_build_filename (folder, up ? ".." : "", name, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&path);
  }
  return NULL;
}

static GBytes *
read_text (FILE *file, guint64 size, CufError *error)
{
  g_autofree gchar *text = size <= MAX_FILE_MIB << 20 ? g_malloc0 (size + 1) : NULL;

  if (text && fread (text, 1, size, file) == size)
    return g_bytes_new_take (g_steal_pointer (&text), size + 1);
  cuf_error_set (
      error, CUF_ERROR_INVALID, "it cannot be read, or is larger than %d MiB", MAX_FILE_MIB);
  return NULL;
}

/* `root` stays NULL if there is no such file. */
static gboolean
load (const GstCufSession *session, const gchar *name, json_t **root, CufError *error)
{
  g_autofree gchar *path = find_file (session, name);
  g_autoptr (GBytes) bytes = path ? gst_cuf_read_file (path, read_text, error) : NULL;
  json_error_t cause;

  if (!bytes)
    return !path;

  const gchar *text = g_bytes_get_data (bytes, NULL);
  *root = json_loads (text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0), 0, &cause);
  return *root || cuf_invalid (error, "%s is not JSON in UTF-8, at line %d", path, cause.line);
}

static gboolean
has_output (const GstCufSession *session, const gchar *name)
{
  return gst_cuf_arrays_find (session->outputs, name) != NULL;
}

/* Another program's config.json may lie there, or another model's. One that cannot be read is
 * claimed, so that the user hears of it. */
static gboolean
recognise (const GstCufSession *session)
{
  g_autofree gchar *preprocessor = find_file (session, PREPROCESSOR);
  g_autoptr (json_t) config = NULL;
  const gboolean gives_one_list = session->outputs->len == 1 &&
      gst_cuf_session_first_output (session)->rank == 2,
                 has_usual_names = has_output (session, "logits") ||
      has_output (session, "last_hidden_state") ||
      gst_cuf_arrays_find (session->inputs, "pixel_values");

  if (!load (session, CONFIG, &config, NULL) || preprocessor)
    return gives_one_list || has_usual_names;
  return json_object_get (config, "pretrained_cfg") && gives_one_list;
}

/* 0 if it is missing. */
static gint
get_size (json_t *object, const gchar *key)
{
  return (gint) CLAMP (json_number_value (json_object_get (object, key)), 0, G_MAXUINT16);
}

static gboolean
does (json_t *steps, const gchar *key, gboolean unset)
{
  const json_t *value = json_object_get (steps, key);

  return json_is_boolean (value) ? json_is_true (value) : unset;
}

/* `share` is what a crop leaves of the scaled picture's side. */
static void
prefer_size (GstCufCard *card, const gchar *fit, gint width, gint height, gdouble share)
{
  if (width > 0 && height > 0)
    gst_cuf_card_prefer (card, "width=%d height=%d", width, height);
  gst_cuf_card_prefer (card, "fit=%s", fit);
  if (share > 0 && share < 1)
    gst_cuf_card_prefer_number (card, "margin", (share - 1) / 2);
}

static void
describe_timm (GstCufCard *card, json_t *config, json_t *steps)
{
  const gchar *method = json_string_value (json_object_get (steps, "interpolation")),
              *mode = json_string_value (json_object_get (steps, "crop_mode"));
  const gdouble share = json_number_value (json_object_get (steps, "crop_pct"));
  gint channels = 0, height = 0, width = 0;

  json_unpack (json_object_get (steps, "input_size"), "[iii]", &channels, &height, &width);
  prefer_size (card, g_strcmp0 (mode, "squash") == 0 ? "stretch" : "crop", width, height,
      share > 0 && width > 0 ? width / floor (width / share) : 1);
  gst_cuf_card_prefer (
      card, "method=%s", g_strcmp0 (method, "bicubic") == 0 ? "catrom" : "bilinear");
  gst_cuf_card_prefer_list (card, "mean", json_object_get (steps, "mean"), 0, 1);
  gst_cuf_card_prefer_list (card, "std", json_object_get (steps, "std"), 1, 1);
  gst_cuf_card_set_names (card, json_object_get (config, "label_names"));
  card->task = get_size (config, "num_classes") > 0 ? GST_CUF_TASK_CLASSIFY : GST_CUF_TASK_EMBED;
}

/* Older files give a size as one number, which is the shorter side's.
 *
 * Where the size would follow the picture's shape, the picture is stretched. DETR takes a border
 * for the padding of its training, and then gives boxes in shares of the picture without it. */
static void
describe_size (GstCufCard *card, json_t *steps)
{
  json_t *size = json_object_get (steps, "size"), *crop = json_object_get (steps, "crop_size");
  const gint side = get_size (steps, "size"), crop_side = get_size (steps, "crop_size");
  const gint shorter = MAX (side, get_size (size, "shortest_edge")),
             longer = MAX (get_size (steps, "max_size"), get_size (size, "longest_edge")),
             width = MAX (get_size (size, "width"), get_size (size, "max_width")),
             height = MAX (get_size (size, "height"), get_size (size, "max_height")),
             crop_width = MAX (crop_side, get_size (crop, "width")),
             crop_height = MAX (crop_side, get_size (crop, "height"));
  const gdouble share = json_number_value (json_object_get (steps, "crop_pct"));

  if (!does (steps, "do_resize", TRUE))
    return;
  if (does (steps, "do_center_crop", FALSE) && crop_width > 0)
    prefer_size (card, width > 0 ? "stretch" : "crop", crop_width, crop_height,
        (gdouble) crop_width / MAX (MAX (width, shorter), 1));
  else if (share > 0 && shorter > 0 && shorter < LEAST_UNCROPPED)
    prefer_size (card, "crop", shorter, shorter, shorter / floor (shorter / share));
  else if (longer > 0)
    prefer_size (card, "stretch", longer, shorter > 0 ? shorter : longer, 1);
  else if (width > 0)
    prefer_size (card, "stretch", width, height, 1);
  else
    prefer_size (card, "stretch", shorter, shorter, 1);
}

static void
describe_values (GstCufCard *card, json_t *steps)
{
  json_t *mean = json_object_get (steps, "image_mean"),
         *resample = json_object_get (steps, "resample");
  const gdouble rescale = json_number_value (json_object_get (steps, "rescale_factor"));
  const gdouble factor = !does (steps, "do_rescale", TRUE) ? 1 / 255.0
      : rescale > 0                                        ? 1 / (255 * rescale)
                                                           : 1;
  const gboolean normalises = does (steps, "do_normalize", mean != NULL);

  /* Otherwise the values are those of a class of transformers, which the user has to give. */
  if (mean || !normalises) {
    gst_cuf_card_prefer_list (card, "mean", normalises ? mean : NULL, 0, factor);
    gst_cuf_card_prefer_list (
        card, "std", normalises ? json_object_get (steps, "image_std") : NULL, 1, factor);
  }
  if (json_is_integer (resample) && json_integer_value (resample) != PILLOW_BILINEAR)
    gst_cuf_card_prefer (card, "method=%s",
        json_integer_value (resample) == PILLOW_NEAREST ? "nearest-neighbour" : "catrom");
  if (does (steps, "do_flip_channel_order", FALSE))
    gst_cuf_card_prefer (card, "channels=bgr");
}

static gboolean
describe (GstCufCard *card, const GstCufSession *session, CufError *error)
{
  g_autoptr (json_t) config = NULL, steps = NULL;
  const GstCufArray *first = gst_cuf_session_first_output (session);

  if (!load (session, CONFIG, &config, error))
    return FALSE;
  if (json_object_get (config, "pretrained_cfg")) {
    describe_timm (card, config, json_object_get (config, "pretrained_cfg"));
    return TRUE;
  }
  if (!load (session, PREPROCESSOR, &steps, error))
    return FALSE;

  describe_size (card, steps);
  describe_values (card, steps);
  gst_cuf_card_set_names (card, json_object_get (config, "id2label"));
  gst_cuf_card_prefer (card, "nms-threshold=1");
  card->has_independent_classes =
      g_strcmp0 (json_string_value (json_object_get (config, "problem_type")),
          "multi_label_classification") == 0;
  if (has_output (session, "pred_boxes") && !card->names)
    return cuf_invalid (error, "it needs its " CONFIG " beside it, with id2label");
  if (has_output (session, "pred_boxes"))
    card->task = GST_CUF_TASK_DETECT;
  else if (has_output (session, "pooler_output") || has_output (session, "image_embeds"))
    card->task = GST_CUF_TASK_EMBED;
  else if (first->rank == 2 && (card->names || has_output (session, "logits")))
    card->task = GST_CUF_TASK_CLASSIFY;
  return TRUE;
}

/* DETR has one logit more than it has classes. The models with a sigmoid have none. */
static gboolean
find_boxes (GstCufCard *card, const GstCufSession *session)
{
  const GstCufArray *logits = gst_cuf_arrays_find (session->outputs, "logits");
  const gint64 n_classes = gst_cuf_names_count (card->names);
  const gboolean has_background = GST_CUF_ARRAY_IS (logits, GST_CUF_ANY, n_classes + 1);

  return (has_background || GST_CUF_ARRAY_IS (logits, GST_CUF_ANY, n_classes)) &&
      gst_cuf_card_read_queries (
          card, gst_cuf_arrays_find (session->outputs, "pred_boxes"), logits, has_background);
}

const GstCufModelKind gst_cuf_hugging_face_kind = { "Hugging Face", recognise, describe,
  find_boxes };
