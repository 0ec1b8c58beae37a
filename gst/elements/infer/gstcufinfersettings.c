/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufinfersettings.h"

#include "gst/input/gstcuffile.h"
#include "gst/model/gstcufcard.h"

#define FIELD GST_CUF_INFER_FIELD

G_STATIC_ASSERT (sizeof (GstCufInferSettings) <= 8 * sizeof (GstCufFields) * sizeof (gint));

static GST_CUF_DEFINE_ENUM (task_get_type, "GstCufTask",
    { GST_CUF_TASK_AUTO, "What the model says", "auto" },
    { GST_CUF_TASK_DETECT, "Regions, with any points", "detect" },
    { GST_CUF_TASK_CLASSIFY, "An attribute for each slot", "classify" },
    { GST_CUF_TASK_EMBED, "An embedding for each slot", "embed" },
    { GST_CUF_TASK_MASK, "An alpha channel for the frame", "mask" },
    { GST_CUF_TASK_IMAGE, "A picture in place of the frame", "image" });
static GST_CUF_DEFINE_ENUM (provider_get_type, "GstCufProvider",
    { GST_CUF_PROVIDER_AUTO, "CUDA, or the CPU on the CPU backend", "auto" },
    { GST_CUF_PROVIDER_CPU, "The CPU", "cpu" }, { GST_CUF_PROVIDER_CUDA, "CUDA", "cuda" },
    { GST_CUF_PROVIDER_TENSORRT, "TensorRT, and CUDA for the rest", "tensorrt" });

static GBytes *
parse_path (const gchar *path, CufError *error)
{
  return g_bytes_new (NULL, 0);
}

/* ONNX Runtime says of all these only that it cannot parse them. */
static GBytes *
check_start (FILE *file, guint64 size, CufError *error)
{
  static const struct {
    const gchar *start, *cause;
  } mistakes[] = {
    { "PK\3\4", "it is a PyTorch checkpoint or another archive; export the model as ONNX" },
    { "version https://git-lfs", "it is a pointer of Git LFS; fetch the file with git lfs pull" },
    { "<", "it is a web page; download the raw file" },
  };
  gchar start[32] = { 0 };

  if (fread (start, 1, sizeof start - 1, file) == 0) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is empty; export or download it again");
    return NULL;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    if (g_str_has_prefix (g_strchug (start), mistakes[i].start)) {
      cuf_error_set (error, CUF_ERROR_INVALID, "%s", mistakes[i].cause);
      return NULL;
    }
  }
  return g_bytes_new (NULL, 0);
}

static GBytes *
parse_model (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, check_start, error);
}

void
gst_cuf_infer_settings_install (GstCufSchema *schema, GObjectClass *klass)
{
  const GstCufField fields[] = {
    { FIELD (model),
        g_param_spec_string ("model", "Model", "The ONNX file", NULL, GST_CUF_PARAM_TEXT),
        parse_model },
    { FIELD (task),
        g_param_spec_enum ("task", "Task", "What the model's outputs become", task_get_type (),
            GST_CUF_TASK_AUTO, GST_CUF_PARAM_TEXT) },
    { FIELD (class_names),
        g_param_spec_string ("class-names", "Class names",
            "The names of the classes from 0 up, in place of the model's: between commas, one a "
            "line, or as JSON",
            NULL, GST_CUF_PARAM_TEXT),
        gst_cuf_parse_class_names },
    { FIELD (class_names_file),
        g_param_spec_string ("class-names-file", "Class names file",
            "A file that holds class-names, or a model's config.json or data.yaml", NULL,
            GST_CUF_PARAM_TEXT),
        gst_cuf_parse_class_names_file },
    { FIELD (classes),
        g_param_spec_string ("classes", "Classes",
            "The names to keep, between commas; empty keeps all", NULL, GST_CUF_PARAM_TEXT),
        gst_cuf_parse_labels },
    { FIELD (min_score),
        g_param_spec_double ("min-score", "Minimum score",
            "The score that a box or a class must exceed", 0, 1, 0.25, GST_CUF_PARAM) },
    { FIELD (nms_threshold),
        g_param_spec_double ("nms-threshold", "Suppression threshold",
            "The most that a box may overlap a better one of its class, as intersection over union",
            0, 1, 0.7, GST_CUF_PARAM) },
    { FIELD (max_count),
        g_param_spec_int ("max-count", "Maximum count", "The most boxes from one slot", 1,
            GST_CUF_MAX_REGIONS, 300, GST_CUF_PARAM) },
    { FIELD (runtime),
        g_param_spec_string ("runtime", "Runtime",
            "ONNX Runtime's library or its folder, if the loader does not find it", NULL,
            GST_CUF_PARAM_TEXT),
        parse_path },
    { FIELD (provider),
        g_param_spec_enum ("provider", "Provider", "What runs the model", provider_get_type (),
            GST_CUF_PROVIDER_AUTO, GST_CUF_PARAM_TEXT) },
    { FIELD (provider_options),
        g_param_spec_string ("provider-options", "Provider options",
            "ONNX Runtime's options for it, as name=value between commas", NULL,
            GST_CUF_PARAM_TEXT),
        gst_cuf_parse_provider_options },
  };

  gst_cuf_tensor_settings_install (schema, klass);
  schema->size = sizeof (GstCufInferSettings);
  gst_cuf_schema_add_all (schema, klass, fields, G_N_ELEMENTS (fields));
}
