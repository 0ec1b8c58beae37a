/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcufnvrtc.h"

#include <dlfcn.h>

#include "kernels/custom/custom.h"

enum {
  CACHED_PROGRAMS = 32,
  NVRTC_ERROR_INVALID_OPTION = 5,
  OLDEST_ARCH = 75
};

/* clang-format off */
#define CALLS(X) \
  X (CreateProgram, void **, const char *, const char *, int, const char *const *, const char *const *) \
  X (CompileProgram, void *, int, const char *const *) \
  X (GetProgramLogSize, void *, size_t *) X (GetProgramLog, void *, char *) \
  X (GetCUBINSize, void *, size_t *) X (GetCUBIN, void *, char *) \
  X (GetPTXSize, void *, size_t *) X (GetPTX, void *, char *) \
  X (DestroyProgram, void **)
/* clang-format on */

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define FIELD(name, ...) int (*name) (__VA_ARGS__);
  CALLS (FIELD)
} nvrtc;

typedef struct {
  gchar *key;
  GBytes *code;
} Entry;

static GMutex lock;
static GQueue cache; /* of Entry, the latest first */

/* NVRTC has no C library. This is what our files and most kernels need of one. */
static const CufSourceFile c_library[] = {
  { "stdint.h",
      "#pragma once\n"
      "typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;\n"
      "typedef signed char int8_t; typedef short int16_t; typedef int int32_t;\n"
      "typedef long long int64_t; typedef unsigned long long uint64_t;\n"
      "typedef unsigned long uintptr_t;\n"
      "#define UINT32_MAX 0xffffffffU\n" },
  { "math.h", "#pragma once\n#define M_PI 3.14159265F\n" },
  { "stddef.h", "typedef long ptrdiff_t;\n" },
  { "stdbool.h", "" },
  { "string.h", "" },
  { NULL },
};

/* With the lock held. */
static gboolean
load (CufError *error)
{
  static const gchar *const usual[] = { "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so",
    "/usr/local/cuda/lib64/libnvrtc.so" };
  static gboolean is_loaded;
  const gchar *named = g_getenv ("CUDAFILTERS_NVRTC");
  gpointer library = NULL;

  if (is_loaded)
    return TRUE;
  for (guint i = 0; !library && i < G_N_ELEMENTS (usual); i++)
    library = dlopen (named && *named ? named : usual[i], RTLD_NOW);
  is_loaded = library != NULL;
#define FIND(name, ...) \
  is_loaded = is_loaded && (nvrtc.name = (int (*) (__VA_ARGS__)) dlsym (library, "nvrtc" #name));
  CALLS (FIND)
  return is_loaded ||
      cuf_invalid (error,
          "NVRTC was not found. Install the CUDA Toolkit or PyPI's nvidia-cuda-nvrtc, and give the "
          "path of its libnvrtc.so in CUDAFILTERS_NVRTC");
}

static void
add_files (GPtrArray *names, GPtrArray *texts, const CufSourceFile *files)
{
  for (; files->name; files++) {
    g_ptr_array_add (names, (gpointer) files->name);
    g_ptr_array_add (texts, (gpointer) files->text);
  }
}

static int
compile_for (void *program, const gchar *kind, gint arch)
{
  g_autofree gchar *target = g_strdup_printf ("-arch=%s_%d", kind, arch);
  const gchar *const options[] = { target, "-std=c++17", "-default-device" };

  return nvrtc.CompileProgram (program, G_N_ELEMENTS (options), options);
}

static GBytes *
fetch (void *program, int (*get_size) (void *, size_t *), int (*get) (void *, char *))
{
  size_t size = 0;

  get_size (program, &size);

  gchar *data = g_malloc0 (size + 1);
  get (program, data);
  return g_bytes_new_take (data, size + 1);
}

static GBytes *
compile (const gchar *text, const gchar *user_source, gint arch, gchar **log)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new (), texts = g_ptr_array_new ();
  void *program = NULL;
  GBytes *code = NULL;

  add_files (names, texts, c_library);
  add_files (names, texts, cuf_custom_sources);
  add_files (names, texts, (const CufSourceFile[]){ { GST_CUF_USER_FILE, user_source }, { NULL } });
  if (nvrtc.CreateProgram (&program, text, "cudacustom", (int) names->len,
          (const char *const *) texts->pdata, (const char *const *) names->pdata) != 0)
    return NULL;

  /* For a GPU that is newer than NVRTC, the driver compiles PTX. */
  const int result = compile_for (program, "sm", arch);
  if (result == 0)
    code = fetch (program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN);
  else if (result == NVRTC_ERROR_INVALID_OPTION &&
      compile_for (program, "compute", OLDEST_ARCH) == 0)
    code = fetch (program, nvrtc.GetPTXSize, nvrtc.GetPTX);
  else
    *log = g_bytes_unref_to_data (
        fetch (program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog), &(gsize){ 0 });
  nvrtc.DestroyProgram (&program);
  return code;
}

/* With the lock held. */
static GBytes *
recall (const gchar *key)
{
  for (GList *link = cache.head; link; link = link->next) {
    if (g_str_equal (((Entry *) link->data)->key, key)) {
      g_queue_unlink (&cache, link);
      g_queue_push_head_link (&cache, link);
      return g_bytes_ref (((Entry *) link->data)->code);
    }
  }
  return NULL;
}

static void
remember (const gchar *key, GBytes *code)
{
  GST_CUF_LOCK_SCOPE (&lock);

  g_queue_push_head (
      &cache, g_memdup2 (&(Entry){ g_strdup (key), g_bytes_ref (code) }, sizeof (Entry)));
  if (cache.length > CACHED_PROGRAMS) {
    g_autofree Entry *oldest = g_queue_pop_tail (&cache);

    g_free (oldest->key);
    g_bytes_unref (oldest->code);
  }
}

GBytes *
gst_cuf_nvrtc_compile (
    const gchar *program, const gchar *user_source, gint arch, gchar **log, CufError *error)
{
  g_autofree gchar *key = g_strdup_printf ("%d %s%s", arch, program, user_source);

  g_mutex_lock (&lock);
  const gboolean is_loaded = load (error);
  GBytes *code = recall (key);
  g_mutex_unlock (&lock);
  if (code || !is_loaded)
    return code;

  GST_INFO ("compiling a kernel for sm_%d", arch);
  code = compile (program, user_source, arch, log);
  if (code)
    remember (key, code);
  else if (!*log)
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "NVRTC could not start");
  return code;
}
