/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufnpy.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "common/format.h"

#define MAGIC "\x93NUMPY"
#define SPACES " \t\r\n"

enum {
  MAGIC_SIZE = sizeof MAGIC - 1,
  MAX_HEADER_BYTES = 65536,
  MAX_DIMENSIONS = 3,
  CHUNK_BYTES = 8192
};

typedef struct {
  gint value_bytes;
  gboolean is_unsigned, big_endian, fortran_order;
  guint64 shape[MAX_DIMENSIONS]; /* height, width, channels */
} Header;

static gchar *
read_header_text (FILE *file, guint64 *remaining, CufError *error)
{
  guint8 start[MAGIC_SIZE + 2] = { 0 };
  guint32 length = 0;

  if (fread (start, 1, sizeof start, file) < sizeof start ||
      memcmp (start, MAGIC, MAGIC_SIZE) != 0) {
    cuf_error_set (error, CUF_ERROR_INVALID,
        memcmp (start, "PK", 2) == 0 ? "it is an .npz archive; write each map with numpy.save"
                                     : "it is not an .npy file");
    return NULL;
  }
  if (start[MAGIC_SIZE] < 1 || start[MAGIC_SIZE] > 3) {
    cuf_error_set (error, CUF_ERROR_INVALID, "its .npy version, %d, is unknown", start[MAGIC_SIZE]);
    return NULL;
  }

  const gsize length_bytes = start[MAGIC_SIZE] == 1 ? 2 : 4;
  const gboolean has_length = fread (&length, length_bytes, 1, file) == 1;
  if (length > MAX_HEADER_BYTES) {
    cuf_error_set (error, CUF_ERROR_INVALID, "its header has %u bytes, and the limit is %d", length,
        MAX_HEADER_BYTES);
    return NULL;
  }

  g_autofree gchar *text = g_malloc0 (length + 1);
  if (!has_length || fread (text, 1, length, file) < length) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is truncated within its header");
    return NULL;
  }
  *remaining -= sizeof start + length_bytes + length;
  return g_strdelimit (g_steal_pointer (&text), "\"", '\'');
}

/* The header is a Python dict. Returns what follows a key that it holds once, or else "". */
static const gchar *
find_value (const gchar *text, const gchar *quoted_key)
{
  const gchar *at = strstr (text, quoted_key);

  if (!at || strstr (at + 1, quoted_key))
    return "";
  at += strlen (quoted_key);
  return at + strspn (at, SPACES ":");
}

static gboolean
parse_shape (const gchar *text, Header *header, CufError *error)
{
  const gchar *at = text + (*text == '(');
  gint dimensions = 0;

  header->shape[2] = 1;
  for (gchar *end; *text == '(' && dimensions < MAX_DIMENSIONS &&
       g_ascii_isdigit (*(at += strspn (at, SPACES)));
       at = end + strspn (end, SPACES "L,"))
    header->shape[dimensions++] = g_ascii_strtoull (at, &end, 10);

  if (*at != ')' || dimensions < 2 || header->shape[2] < 1 || header->shape[2] > 2)
    return cuf_invalid (error, "its shape is %.*s), not (height, width) or (height, width, 2)",
        (gint) MIN (strcspn (text, ")"), 40), text);
  if (MIN (header->shape[0], header->shape[1]) < 1 ||
      MAX (header->shape[0], header->shape[1]) > CUF_MAX_SIZE)
    return cuf_invalid (error,
        "its map is %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT ", and a side must be from 1 to %d",
        header->shape[1], header->shape[0], CUF_MAX_SIZE);
  return TRUE;
}

static gboolean
is_known_type (const gchar *code)
{
  return g_str_has_prefix (code, "f4'") || g_str_has_prefix (code, "f8'") ||
      g_str_has_prefix (code, "i2'") || g_str_has_prefix (code, "u2'");
}

static gboolean
parse_header (const gchar *text, Header *header, CufError *error)
{
  const gchar *type = find_value (text, "'descr'"), *order = find_value (text, "'fortran_order'"),
              *shape = find_value (text, "'shape'");

  header->fortran_order = g_str_has_prefix (order, "True");
  if (!*type || !*shape || (!header->fortran_order && !g_str_has_prefix (order, "False")))
    return cuf_invalid (error, "its header does not give descr, fortran_order and shape once each");
  if (type[0] != '\'' || !type[1] || !strchr ("<>=", type[1]) || !is_known_type (type + 2))
    return cuf_invalid (error,
        "its type is %.*s, not float32, float64 or that of OpenCV's CV_16SC2 maps; "
        "convert it with astype(numpy.float32)",
        (gint) MIN (strcspn (type, ",}"), 20), type);
  header->big_endian = type[1] == '>';
  header->is_unsigned = type[2] == 'u';
  header->value_bytes = type[3] - '0';
  return parse_shape (shape, header, error);
}

static gfloat
decode (const Header *header, const guint8 *at)
{
  union {
    guint8 bytes[sizeof (gdouble)];
    gint16 whole;
    gfloat single;
    gdouble wide;
  } value = { 0 };

  for (gint i = 0; i < header->value_bytes; i++)
    value.bytes[i] = at[header->big_endian ? header->value_bytes - 1 - i : i];
  if (header->value_bytes == sizeof (gint16))
    return (gfloat) (header->is_unsigned ? (guint16) value.whole : value.whole);
  if (header->value_bytes == sizeof (gfloat))
    return value.single;
  return fabs (value.wide) <= FLT_MAX ? (gfloat) value.wide : NAN;
}

static gboolean
read_values (FILE *file, const Header *header, gfloat *values)
{
  const gsize height = header->shape[0], width = header->shape[1], channels = header->shape[2],
              count = height * width * channels;
  guint8 chunk[CHUNK_BYTES];

  for (gsize index = 0; index < count;) {
    const gsize wanted = MIN (count - index, sizeof chunk / header->value_bytes);

    if (fread (chunk, header->value_bytes, wanted, file) < wanted)
      return FALSE;
    for (gsize i = 0; i < wanted; i++, index++) {
      const gsize place = header->fortran_order
          ? (index % height * width + index / height % width) * channels + index / (height * width)
          : index;
      values[place] = decode (header, chunk + i * header->value_bytes);
    }
  }
  return TRUE;
}

static gboolean
check_fractions (const gfloat *values, gsize count, CufError *error)
{
  for (gsize i = 0; i < count; i++) {
    if (values[i] < 0 || values[i] >= GST_CUF_NPY_STEPS * GST_CUF_NPY_STEPS)
      return cuf_invalid (error,
          "it holds the integer %d, so it is not the second of OpenCV's CV_16SC2 maps; "
          "convert positions with astype(numpy.float32)",
          (gint) values[i]);
  }
  return TRUE;
}

GBytes *
gst_cuf_npy_read (FILE *file, guint64 size, CufError *error)
{
  static atomic_uint_fast64_t serial;
  g_autofree gchar *text = read_header_text (file, &size, error);
  Header header = { 0 };

  if (!text || !parse_header (text, &header, error))
    return NULL;

  const gsize count = header.shape[0] * header.shape[1] * header.shape[2],
              needed = count * header.value_bytes;
  if (size != needed) {
    cuf_error_set (error, CUF_ERROR_INVALID,
        "it is %s: its shape takes %zu bytes, and %" G_GUINT64_FORMAT " follow the header",
        size < needed ? "truncated" : "too long", needed, size);
    return NULL;
  }

  const gsize bytes = sizeof (GstCufNpy) + count * sizeof (gfloat);
  g_autofree GstCufNpy *npy = g_try_malloc (bytes);
  if (!npy || !read_values (file, &header, npy->values)) {
    cuf_error_set (error, npy ? CUF_ERROR_INVALID : CUF_ERROR_NO_MEMORY,
        npy ? "it could not be read to its end" : "out of host memory");
    return NULL;
  }
  npy->height = (gint) header.shape[0];
  npy->width = (gint) header.shape[1];
  npy->channels = (gint) header.shape[2];
  npy->is_fixed_point = header.value_bytes == sizeof (gint16);
  if (npy->is_fixed_point && npy->channels == 1 && !check_fractions (npy->values, count, error))
    return NULL;
  npy->serial = ++serial;
  return g_bytes_new_take (g_steal_pointer (&npy), bytes);
}
