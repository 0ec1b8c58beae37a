/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcufkernel.h"

#include "gst/elements/custom/gstcufnvrtc.h"
#include "gst/input/gstcuffile.h"
#include "gst/input/gstcufnumbers.h"

#define SIGNATURE "float4 pixel (Frame frame, int x, int y)"

enum {
  MAX_SOURCE_BYTES = 1 << 20,
  /* A kernel is tried as it is set, before the GPU is known. */
  TRIAL_ARCH = 75
};

static void
kernel_free (gpointer data)
{
  GstCufKernel *self = data;

  g_free (self->source);
  g_ptr_array_unref (self->uniforms);
  g_free (self);
}

static void
explain (const GstCufKernel *self, const gchar *log, CufError *error)
{
  g_autoptr (GRegex) first_error =
      g_regex_new ("^(?:(" GST_CUF_USER_FILE
                   ")\\((\\d+)\\)|.*?)[: ] *(?:catastrophic )?(?:error|fatal)[^:]*: (.*)",
          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  GST_WARNING ("NVRTC says:\n%s", log);
  g_regex_match (first_error, log, 0, &match);

  g_auto (GStrv) parts = g_match_info_fetch_all (match), lines = g_strsplit (self->source, "\n", 0);
  const guint64 number = parts ? g_ascii_strtoull (parts[2], NULL, 10) : 0;
  g_autofree gchar *words = number > 0 && number <= g_strv_length (lines)
      ? g_strdup_printf (
            "line %s: %.200s: %.200s", parts[2], parts[3], g_strstrip (lines[number - 1]))
      : g_strdup_printf ("%.300s; it must define " SIGNATURE, parts ? parts[3] : log);
  g_autofree gchar *valid = g_utf8_make_valid (words, -1);
  cuf_error_set (error, CUF_ERROR_INVALID, "%s", valid);
}

GBytes *
gst_cuf_kernel_compile (const GstCufKernel *self, const CufPicture *in, const CufPicture *out,
    gint arch, CufError *error)
{
  gchar macros[CUF_CUSTOM_MACROS_BYTES];
  g_autofree gchar *log = NULL;

  cuf_custom_write_macros (in, out, macros);

  g_autoptr (GString) program = g_string_new (macros);
  g_string_append (program, "#define CUF_UNIFORMS");
  for (guint i = 0; i < self->uniforms->len; i++)
    g_string_append_printf (program, " float %s;", (const gchar *) self->uniforms->pdata[i]);
  g_string_append (program,
      "\n#include \"kernels/custom/frame.cuh\"\n#include \"" GST_CUF_USER_FILE "\"\n"
      "#include \"kernels/custom/entries.cuh\"\n");

  GBytes *code = gst_cuf_nvrtc_compile (program->str, self->source, arch, &log, error);
  if (log)
    explain (self, log, error);
  return code;
}

/* A kernel declares a uniform by reading it, so it compiles whatever their values. */
static GPtrArray *
find_uniforms (const gchar *source)
{
  g_autoptr (GRegex) use = g_regex_new ("\\buniforms\\.([A-Za-z_]\\w*)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (g_regex_match (use, source, 0, &match);
       g_match_info_matches (match) && names->len <= CUF_MAX_UNIFORMS;
       g_match_info_next (match, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (match, 1);

    if (!g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
      g_ptr_array_add (names, g_steal_pointer (&name));
  }
  return names;
}

GBytes *
gst_cuf_parse_kernel (const gchar *text, CufError *error)
{
  const CufPicture usual = { cuf_format_by_name ("NV12"), 2, 2 };

  if (strlen (text) > MAX_SOURCE_BYTES) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is longer than 1 MiB");
    return NULL;
  }

  GstCufKernel *self = g_new (GstCufKernel, 1);
  *self = (GstCufKernel){ g_strdup (text), find_uniforms (text) };
  g_autoptr (GBytes) parsed = g_bytes_new_with_free_func (self, sizeof *self, kernel_free, self);
  if (self->uniforms->len > CUF_MAX_UNIFORMS) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it reads more than %d uniforms", CUF_MAX_UNIFORMS);
    return NULL;
  }

  g_autoptr (GBytes) code = gst_cuf_kernel_compile (self, &usual, &usual, TRIAL_ARCH, error);
  return code ? g_steal_pointer (&parsed) : NULL;
}

static GBytes *
read_kernel (FILE *file, guint64 size, CufError *error)
{
  g_autofree gchar *text = gst_cuf_read_text (file, size, MAX_SOURCE_BYTES, error);

  return text ? gst_cuf_parse_kernel (text, error) : NULL;
}

GBytes *
gst_cuf_parse_kernel_file (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, read_kernel, error);
}

GBytes *
gst_cuf_parse_uniforms (const gchar *text, CufError *error)
{
  g_autoptr (GstStructure) given = gst_structure_new_empty ("uniforms");
  g_auto (GStrv) pairs =
      g_regex_split_simple ("(?<![\\s,=])[\\s,]+(?![\\s=])", text, G_REGEX_RAW, 0);

  for (gchar **pair = pairs; *pair; pair++) {
    g_auto (GStrv) sides = g_strsplit (*pair, "=", 2);
    gdouble value;

    if (!sides[0])
      continue;
    if (!sides[1] || !*g_strstrip (sides[0]) ||
        gst_structure_n_fields (given) == CUF_MAX_UNIFORMS) {
      cuf_error_set (error, CUF_ERROR_INVALID,
          "give up to %d of name=number, as in \"yaw=90, zoom=1.5\"", CUF_MAX_UNIFORMS);
      return NULL;
    }
    g_strstrip (sides[1]);
    if (!gst_cuf_number_parse (sides[1], strlen (sides[1]), &value, error))
      return NULL;
    gst_structure_set (given, sides[0], G_TYPE_DOUBLE, value, NULL);
  }

  GstStructure *kept = g_steal_pointer (&given);
  return g_bytes_new_with_free_func (kept, sizeof *kept, (GDestroyNotify) gst_structure_free, kept);
}

void
gst_cuf_kernel_set_uniforms (const GstCufKernel *self, const GstStructure *given,
    gfloat values[CUF_MAX_UNIFORMS], GstCufNotices *notices)
{
  for (guint i = 0; self && i < self->uniforms->len; i++) {
    const gchar *name = self->uniforms->pdata[i];
    gdouble value = 0;

    if (!given || !gst_structure_get_double (given, name, &value))
      gst_cuf_notice (notices, "uniforms lacks %.80s, so the kernel reads 0", name);
    values[i] = (gfloat) value;
  }
  for (gint i = 0; given && i < gst_structure_n_fields (given); i++) {
    const gchar *name = gst_structure_nth_field_name (given, i);

    if (!self || !g_ptr_array_find_with_equal_func (self->uniforms, name, g_str_equal, NULL))
      gst_cuf_notice (notices, "uniforms has %.80s, which no kernel reads", name);
  }
}
