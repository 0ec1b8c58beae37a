/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sweep-bench MOSAIC [PATTERN]
 *
 * Times every element of the plugin that takes video, in several formats and sizes, with still and
 * with moving values. On a GPU the frames stay there. PATTERN is a regular expression that
 * picks rows. Prints Markdown, in microseconds for each output, with the furthest from a copy
 * first. Until then, each row goes to the standard error. */
#include <math.h>
#include <stdio.h>

#include "common/buffer.h"
#include "tests/bench/feed.h"
#include "tests/bench/order.h"
#include "tests/support/device.h"
#include "tests/support/play.h"

/* In the working folder, while the sweep runs. */
#define MAP "sweep-map.npy"
#define LUT "sweep-lut.cube"
#define LOGO "sweep-logo.png"

/* An element that is not listed runs with its defaults, and its first double moves. */
static const Variant variants[] = {
  { "cudaresize", "", "NV12" },
  { "cudaresize", "", "RGBA" },
  { "cudaresize", "width=1920 height=1080", "NV12" },
  { "cudaresize", "width=1920 height=1080 crop-top=2", .moves = "crop-left" },
  { "cudaresize", "width=1920 height=1080 crop-top=2 method=lanczos", .moves = "crop-left" },
  { "cudaresize", "width=1920 height=1080 antialias=false", "NV12" },
  { "cudaresize", "width=224 height=224 method=catrom", "RGB" },
  { "cudaresize", "width=480 height=270", .moves = "crop-left" },
  { "cudaresize", "width=480 height=270 method=lanczos", .moves = "crop-left" },
  { "cudawarpaffine", "angle=10", .moves = "angle" },
  { "cudawarpperspective", "matrix=\"1 0.1 0 0 1.1 0 0 0.00005 1\"" },
  { "cudaundistort", "camera-matrix=\"1500 0 960 0 1500 540 0 0 1\" dist-coeffs=\"-0.05 0 0 0\"",
      .moves = "zoom" },
  { "cudaremap", "map-x=" MAP },
  { "cudamath", "value=1" },
  { "cudamath", "operation=power value=0.5" },
  { "cudablur", "" },
  { "cudablur", "method=unsharp" },
  { "cudacolor", "contrast=1.1 hue=0.1" },
  { "cudacolor", "white-balance=auto" },
  { "cudacolor", "lut-file=" LUT },
  { "cudaoverlay", "x=-40 y=40 location=" LOGO, .moves = "y", .has_one_input = TRUE },
  { "cudaoverlay", "key-color=0x00b140", .moves = "similarity" },
  { "cudadeinterlace", "mode=interlaced" },
  { "cudatensor", "" },
  { "cudatensor", "width=224 height=224 method=catrom" },
  { "cudaredact", "strict=false", .n_regions = 20 },
  { "cudadraw", "", .n_regions = 20 },
  { "cudatrack", "", .n_regions = 20 },
  { "cudazones", "lines=\"0 200 640 200\"", .n_regions = 20 },
  { "cudajsonenc", "", .n_regions = 20 },
};

static const gchar *const formats[] = { "NV12", "YUY2", "RGBA", "RGB", "P010_10LE", "GRAY8",
  "GRAY16_LE", "RGBA64_LE", "Y444_12LE", "Y210" };
static const gint sizes[][2] = { { 640, 480 }, { 1920, 1080 }, { 3840, 2160 }, { 7680, 4320 } };

typedef struct {
  gchar *name;
  gdouble time, copy;
} Row;

typedef struct {
  CufStream stream;
  CufBuffer copied;
  const gchar *pattern;
  GArray *rows;
  GString *untimed;
} Sweep;

static gboolean
takes_video (GstElementFactory *factory)
{
  for (const GList *link = gst_element_factory_get_static_pad_templates (factory); link;
       link = link->next) {
    const GstStaticPadTemplate *pad = link->data;

    if (pad->direction == GST_PAD_SINK && g_str_has_prefix (pad->static_caps.string, "video/"))
      return TRUE;
  }
  return FALSE;
}

static GArray *
list_variants (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudafilters");
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Variant));

  for (const GList *link = features; link; link = link->next) {
    const Variant plain = { g_intern_string (GST_OBJECT_NAME (link->data)), "" };
    const guint before = all->len;

    for (gsize i = 0; i < G_N_ELEMENTS (variants); i++) {
      if (g_str_equal (variants[i].element, plain.element))
        g_array_append_val (all, variants[i]);
    }
    if (all->len == before && takes_video (link->data))
      g_array_append_val (all, plain);
  }
  gst_plugin_feature_list_free (features);
  return all;
}

/* A ripple, with the smallest size, so that every frame covers it. */
static void
write_map (void)
{
  const gint width = sizes[0][0], height = sizes[0][1];
  g_autoptr (GString) file = g_string_new_len ("\x93NUMPY\1\0\x76\0", 10);

  g_string_append_printf (file,
      "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, 2)}%*s\n", height, width, 53, "");
  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      const gfloat place[] = { (gfloat) (x + 4 * sin (y / 20.0)), (gfloat) y };

      g_string_append_len (file, (const gchar *) place, sizeof place);
    }
  }
  g_file_set_contents (MAP, file->str, (gssize) file->len, NULL);
}

static void
write_lut (void)
{
  const gint side = 33;
  g_autoptr (GString) file = g_string_new ("LUT_3D_SIZE 33\n");

  for (gint i = 0; i < side * side * side; i++)
    g_string_append_printf (
        file, "%de-3 %de-3 %de-3\n", i % side * 31, i / side % side * 29, i / side / side * 27);
  g_file_set_contents (LUT, file->str, (gssize) file->len, NULL);
}

static void
write_logo (void)
{
  play_to_end ("videotestsrc num-buffers=1 pattern=ball background-color=0 ! "
               "video/x-raw,format=RGBA,width=400,height=200 ! pngenc ! filesink location=" LOGO);
}

/* One that reads and writes so many bytes together, in memory far larger than any cache. */
static gdouble
time_copy (Sweep *self, gsize bytes)
{
  const gsize half = GST_ROUND_UP_N (bytes / 2, 256), pairs = MAX (FEED_ROTATED_BYTES / bytes, 1);
  const gsize copies = CLAMP ((self->stream.gpu ? 8 : 1) * pairs, 4, 500);
  CufError error = { 0 };

  require (cuf_buffer_reserve_zeroed (&self->copied, &self->stream, 2 * half * pairs, &error) &&
          cuf_stream_drain (&self->stream, &error),
      &error);

  const gdouble started = bench_now ();
  for (gsize i = 0; i < copies; i++) {
    guint8 *from = self->copied.data + 2 * half * (i % pairs);

    require (cuf_stream_copy (&self->stream, from + half, from, half, &error), &error);
  }
  require (cuf_stream_drain (&self->stream, &error), &error);
  return (bench_now () - started) / (gdouble) copies;
}

static void
time_variant (Sweep *self, Feed *feed, const Variant *variant, gboolean moves)
{
  const gchar *moving = moves ? variant_moving_property (variant) : NULL;
  g_autofree gchar *name =
      g_strdup_printf ("%s %s%s%s | %s | %dx%d | %s", variant->element, variant->properties,
          variant->out_format ? " to " : "", variant->out_format ? variant->out_format : "",
          feed->format, feed->width, feed->height, moving ? moving : "nothing");

  if ((moves && !moving) || g_strcmp0 (variant->out_format, feed->format) == 0 ||
      !g_regex_match_simple (self->pattern, name, 0, 0))
    return;

  const FeedResult result = feed_time (feed, variant, moving);
  if (result.time > 0) {
    const Row row = { g_steal_pointer (&name), result.time, time_copy (self, result.bytes) };

    g_printerr ("%s | %.1f | %.1f\n", row.name, row.time, row.copy);
    g_array_append_val (self->rows, row);
  } else if (result.fault && !strstr (self->untimed->str, result.fault)) {
    g_string_append_printf (self->untimed, "- %s: %s\n", variant->element, result.fault);
  }
  g_free (result.fault);
}

static gint
furthest_first (gconstpointer a, gconstpointer b)
{
  const Row *first = a, *second = b;

  return compare_doubles (
      &(gdouble){ second->time / second->copy }, &(gdouble){ first->time / first->copy });
}

static void
print_rows (Sweep *self)
{
  printf ("%s, %s\n\n| Element | Format | Size | Moving | Time | Copy | Ratio |\n"
          "| --- | --- | --- | --- | --: | --: | --: |\n",
      gst_version_string (), self->stream.gpu ? cuf_gpu_name (self->stream.gpu) : "no GPU");
  g_array_sort (self->rows, furthest_first);
  for (guint i = 0; i < self->rows->len; i++) {
    const Row *row = &g_array_index (self->rows, Row, i);

    printf (
        "| %s | %.1f | %.1f | %.1f |\n", row->name, row->time, row->copy, row->time / row->copy);
  }
  if (self->untimed->len > 0)
    printf ("\nNot timed:\n\n%s", self->untimed->str);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc < 2 || !bench_show_photos (argv[1])) {
    g_printerr (
        "usage: %s MOSAIC [PATTERN], where tests/bench/mosaic.py has written MOSAIC\n", argv[0]);
    return 2;
  }
  bench_register_endpoints ();

  g_autoptr (GArray) all = list_variants ();
  Sweep self = {
    .pattern = argv[2] ? argv[2] : "", g_array_new (FALSE, FALSE, sizeof (Row)), g_string_new (NULL)
  };

  device_open (&self.stream, NULL);
  write_map ();
  write_lut ();
  write_logo ();
  for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++) {
    for (gsize format = 0; format < G_N_ELEMENTS (formats); format++) {
      Feed feed = { formats[format], sizes[size][0], sizes[size][1], self.stream.gpu };

      for (guint i = 0; i < 2 * all->len; i++)
        time_variant (&self, &feed, &g_array_index (all, Variant, i / 2), i % 2 == 1);
      feed_clear (&feed);
    }
  }
  remove (MAP);
  remove (LUT);
  remove (LOGO);
  print_rows (&self);
  return 0;
}
