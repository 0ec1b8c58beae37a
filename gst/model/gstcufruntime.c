/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr() */
#include "gst/model/gstcufruntime.h"

#include <dlfcn.h>
#include <glob.h>

#define LIBRARY "libonnxruntime.so"
#define WAY_OUT \
  "install onnxruntime-gpu from PyPI, or onnxruntime without a GPU, and give the folder of " \
  "its " LIBRARY " as runtime or in CUDAFILTERS_ONNXRUNTIME"

enum {
  /* Debian's library has the minor version in its only name. */
  LAST_MINOR_VERSION = 64,
  MAX_OPTIONS = 64
};

typedef void (*Entry) (void);

typedef struct {
  const Entry *(*get_api) (uint32_t version);
  const char *(*get_version) (void);
} ApiBase;

gboolean
gst_cuf_runtime_check (const GstCufRuntime *ort, OrtStatus *status, CufError *error)
{
  if (!status)
    return TRUE;

  /* Half of a message can be the C++ function that noticed. */
  g_autoptr (GRegex) place =
      g_regex_new ("\\S+\\.(cc|h):\\d+ [^\n]*?\\)( const)? ", G_REGEX_RAW, 0, NULL);
  g_autofree gchar *message =
      g_regex_replace_literal (place, ort->GetErrorMessage (status), -1, 0, "", 0, NULL);
  g_autofree gchar *valid = g_utf8_make_valid (g_strdelimit (g_strchomp (message), "\n", ' '), -1);

  GST_INFO ("ONNX Runtime failed: %s", ort->GetErrorMessage (status));
  ort->ReleaseStatus (status);
  return cuf_invalid (error, "%s", valid);
}

static void
log_message (void *data, OrtLoggingLevel level, const char *category, const char *id,
    const char *place, const char *message)
{
  GST_WARNING ("ONNX Runtime: %s", message);
}

static gchar **
find_files (const gchar *folder, const gchar *pattern)
{
  g_autoptr (GRegex) special = g_regex_new ("[][*?\\\\{}]", G_REGEX_RAW, 0, NULL);
  g_autofree gchar *literal = g_regex_replace (special, folder, -1, 0, "\\\\\\0", 0, NULL);
  g_autofree gchar *whole = g_build_filename (literal, pattern, NULL);
  glob_t found = { 0 };
  gchar **paths =
      glob (whole, 0, NULL, &found) == 0 ? g_strdupv (found.gl_pathv) : g_new0 (gchar *, 1);

  globfree (&found);
  return paths;
}

/* NVIDIA's wheels lie beside ONNX Runtime's, where the loader does not look. Once they are loaded,
 * it finds them by their names. */
static void
load_neighbouring_wheels (gpointer symbol)
{
  static const gchar *const libraries[] = { "cudart", "cublasLt", "cublas", "nvJitLink", "nvrtc",
    "curand", "cufft", "cudnn" };
  Dl_info info;

  if (!dladdr (symbol, &info))
    return;

  g_autofree gchar *folder = g_path_get_dirname (info.dli_fname);
  g_auto (GStrv) providers = find_files (folder, "libonnxruntime_providers_cuda.so");
  for (gsize i = 0; *providers && i < G_N_ELEMENTS (libraries); i++) {
    g_autofree gchar *pattern = g_strdup_printf ("../../nvidia/*/lib/lib%s.so.*", libraries[i]);
    g_auto (GStrv) paths = find_files (folder, pattern);

    for (gchar **path = paths; *path; path++) {
      if (!dlopen (*path, RTLD_LAZY))
        GST_INFO ("%s", dlerror ());
    }
  }
}

static gpointer
open_library (const gchar *path, CufError *error)
{
  gpointer library = NULL;

  if (!path) {
    library = dlopen (LIBRARY ".1", RTLD_NOW);
    for (gint minor = LAST_MINOR_VERSION; !library && minor >= 0; minor--) {
      g_autofree gchar *name = g_strdup_printf (minor ? LIBRARY ".1.%d" : LIBRARY, minor);

      library = dlopen (name, RTLD_NOW);
    }
    if (!library)
      cuf_error_set (error, CUF_ERROR_INVALID, "ONNX Runtime was not found; " WAY_OUT);
    return library;
  }

  g_auto (GStrv) within = find_files (path, LIBRARY "*");
  g_autofree gchar *absolute = g_canonicalize_filename (path, NULL);
  library = dlopen (*within                        ? *within
          : g_file_test (path, G_FILE_TEST_EXISTS) ? absolute
                                                   : path,
      RTLD_NOW);
  if (!library)
    cuf_error_set (error, CUF_ERROR_INVALID, "bad runtime: %.300s; " WAY_OUT, dlerror ());
  return library;
}

/* DisableTelemetryEvents() needs an OrtEnv, whose making has already stored an identifier of the
 * machine and started the uploader. */
void
gst_cuf_runtime_refuse_telemetry (void)
{
  g_setenv ("ORT_DISABLE_TELEMETRY", "1", FALSE);
}

static GstCufRuntime *
runtime_new (gpointer library, CufError *error)
{
  gpointer symbol = dlsym (library, "OrtGetApiBase");
  const ApiBase *base = symbol ? ((const ApiBase *(*) (void) ) symbol) () : NULL;
  const Entry *table = base ? base->get_api (GST_CUF_ORT_VERSION) : NULL;

  if (!base)
    cuf_error_set (error, CUF_ERROR_INVALID, "bad runtime: it is not ONNX Runtime; " WAY_OUT);
  else if (!table)
    cuf_error_set (error, CUF_ERROR_INVALID,
        "ONNX Runtime %s is too old, as 1.%d is needed; " WAY_OUT, base->get_version (),
        GST_CUF_ORT_VERSION);
  if (!table)
    return NULL;

  g_autofree GstCufRuntime *ort = g_new0 (GstCufRuntime, 1);
#define TAKE_ENTRY(place, Result, name, ...) ort->name = (Result (*) (__VA_ARGS__)) table[place];
  GST_CUF_ORT_ENTRIES (TAKE_ENTRY)

  GST_INFO ("loaded ONNX Runtime %s", base->get_version ());
  load_neighbouring_wheels (symbol);
  return GST_CUF_ORT_CALL (ort, error, CreateEnvWithCustomLogger, log_message, NULL,
             ORT_LOGGING_LEVEL_WARNING, "cudafilters", &ort->env) &&
          GST_CUF_ORT_CALL (ort, error, DisableTelemetryEvents, ort->env) &&
          GST_CUF_ORT_CALL (ort, error, GetAllocatorWithDefaultOptions, &ort->allocator)
      ? g_steal_pointer (&ort)
      : NULL;
}

/* No library is ever closed, since ONNX Runtime leaves threads and handlers behind. */
const GstCufRuntime *
gst_cuf_runtime_load (const gchar *path, CufError *error)
{
  static GHashTable *by_library;
  static GMutex lock;
  GST_CUF_LOCK_SCOPE (&lock);
  const gchar *named = path ? path : g_getenv ("CUDAFILTERS_ONNXRUNTIME");
  gpointer library = open_library (named && *named ? named : NULL, error);

  if (!by_library)
    by_library = g_hash_table_new (NULL, NULL);

  GstCufRuntime *ort = g_hash_table_lookup (by_library, library);
  if (library && !ort && (ort = runtime_new (library, error)))
    g_hash_table_insert (by_library, library, ort);
  return ort;
}

typedef struct {
  gchar **items; /* which the rest point into */
  guint count;
  const gchar *names[MAX_OPTIONS], *values[MAX_OPTIONS];
} Pairs;

static void
pairs_free (gpointer pairs)
{
  g_strfreev (((Pairs *) pairs)->items);
  g_free (pairs);
}

/* A comma parts two pairs only before a name, so values may have commas too. */
GBytes *
gst_cuf_parse_provider_options (const gchar *text, CufError *error)
{
  Pairs *pairs = g_new0 (Pairs, 1);
  g_autoptr (GBytes) parsed = g_bytes_new_with_free_func (pairs, sizeof *pairs, pairs_free, pairs);

  pairs->items = g_regex_split_simple (",(?=\\s*\\w+\\s*=)", text, G_REGEX_RAW, 0);
  for (gchar **item = pairs->items; *item; item++) {
    gchar *sign = strchr (*item, '=');

    if (!sign || pairs->count == MAX_OPTIONS) {
      cuf_error_set (
          error, CUF_ERROR_INVALID, "give up to %d of name=value, between commas", MAX_OPTIONS);
      return NULL;
    }
    *sign = '\0';
    pairs->names[pairs->count] = g_strstrip (*item);
    pairs->values[pairs->count++] = g_strstrip (sign + 1);
  }
  return g_steal_pointer (&parsed);
}

gboolean
gst_cuf_runtime_add_provider (const GstCufRuntime *ort, OrtSessionOptions *options,
    GstCufProvider provider, GBytes *pairs, gint device_id, gpointer stream, CufError *error)
{
#define ENTRY(cuda, tensorrt) (provider == GST_CUF_PROVIDER_TENSORRT ? ort->tensorrt : ort->cuda)
  const Pairs *given = pairs ? g_bytes_get_data (pairs, NULL) : &(Pairs){ 0 };
  g_autofree gchar *number = g_strdup_printf ("%d", device_id);
  const gchar *names[1 + MAX_OPTIONS] = { "device_id" }, *values[1 + MAX_OPTIONS] = { number };
  OrtCUDAProviderOptionsV2 *own = NULL;
  guint count = 1;

  for (guint i = 0; i < given->count; i++) {
    if (g_str_equal (given->names[i], "device_id") || strstr (given->names[i], "compute_stream"))
      return cuf_invalid (
          error, "%s is the element's own choice; see cuda-device-id", given->names[i]);
    names[count] = given->names[i];
    values[count++] = given->values[i];
  }

  OrtStatus *status = ENTRY (CreateCUDAProviderOptions, CreateTensorRTProviderOptions) (&own);
  if (!status)
    status = ENTRY (UpdateCUDAProviderOptions, UpdateTensorRTProviderOptions) (
        own, names, values, count);
  if (!status && stream)
    status = ENTRY (UpdateCUDAProviderOptionsWithValue, UpdateTensorRTProviderOptionsWithValue) (
        own, "user_compute_stream", stream);
  if (!status)
    status = ENTRY (SessionOptionsAppendExecutionProvider_CUDA_V2,
        SessionOptionsAppendExecutionProvider_TensorRT_V2) (options, own);
  if (own)
    ENTRY (ReleaseCUDAProviderOptions, ReleaseTensorRTProviderOptions) (own);
  return gst_cuf_runtime_check (ort, status, error);
}
