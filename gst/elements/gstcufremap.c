/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaremap: cv2.remap, with maps from .npy files. */
#include "gst/base/gstcufwarp.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufnpy.h"
#include "kernels/warp/warp.h"

typedef struct {
  GstCufWarpSettings warp;
  GstCufText *map_x, *map_y;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufRemap, gst_cuf_remap, GST_CUF, REMAP, GstCufWarp)

struct _GstCufRemap {
  GstCufWarp parent;
  GMutex lock;
  GBytes *joined; /* a GstCufNpy of the last two files */
};

G_DEFINE_TYPE (GstCufRemap, gst_cuf_remap, GST_TYPE_CUF_WARP)
GST_ELEMENT_REGISTER_DEFINE (cudaremap, "cudaremap", GST_RANK_NONE, gst_cuf_remap_get_type ());

static GBytes *
parse_file (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, gst_cuf_npy_read, error);
}

static GBytes *
join (GstCufRemap *self, const GstCufNpy *x, const GstCufNpy *y)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  const gsize count = (gsize) x->width * x->height,
              size = sizeof *x + 2 * count * sizeof *x->values;
  const guint64 serial = x->serial << 32 | y->serial;

  if (!self->joined ||
      ((const GstCufNpy *) g_bytes_get_data (self->joined, NULL))->serial != serial) {
    GstCufNpy *both = g_try_malloc (size);
    if (!both)
      return NULL;

    *both = (GstCufNpy){ x->width, x->height, 2, FALSE, serial };
    for (gsize i = 0; i < count; i++) {
      if (x->is_fixed_point) {
        const div_t steps = div ((gint) y->values[i], GST_CUF_NPY_STEPS);
        both->values[2 * i] = x->values[2 * i] + (gfloat) steps.rem / GST_CUF_NPY_STEPS;
        both->values[2 * i + 1] = x->values[2 * i + 1] + (gfloat) steps.quot / GST_CUF_NPY_STEPS;
      } else {
        both->values[2 * i] = x->values[i];
        both->values[2 * i + 1] = y->values[i];
      }
    }
    g_bytes_unref (self->joined);
    self->joined = g_bytes_new_take (both, size);
  }
  return g_bytes_ref (self->joined);
}

static gboolean
make_map (GstCufWarp *warp, gconstpointer data, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const GstCufNpy *x = gst_cuf_text_get (settings->map_x), *y = gst_cuf_text_get (settings->map_y);
  const GstCufFields both = FIELD (map_x) | FIELD (map_y);

  if (!x)
    return !y || gst_cuf_complain (complaint, both, "map-y needs a map-x");
  const gboolean is_fixed_pair =
      y && x->is_fixed_point && x->channels == 2 && y->is_fixed_point && y->channels == 1;
  if (!is_fixed_pair &&
      ((x->is_fixed_point && (y || x->channels == 1)) || (y && y->is_fixed_point)))
    return gst_cuf_complain (complaint, both,
        "bad %s: %s holds integers; of OpenCV's CV_16SC2 maps, the first belongs in map-x and "
        "the second in map-y, and other maps must be float32 or float64",
        x->is_fixed_point ? "map-x" : "map-y",
        (x->is_fixed_point ? settings->map_x : settings->map_y)->text);
  if (!y && x->is_fixed_point && settings->warp.method != CUF_SAMPLE_NEAREST)
    gst_cuf_notice (&map->notices,
        "map-x, %s, holds whole pixels only; give the second of OpenCV's CV_16SC2 maps as map-y",
        settings->map_x->text);
  if (!y && x->channels == 1)
    return gst_cuf_complain (
        complaint, both, "bad map-x: %s holds one map, so it needs a map-y", settings->map_x->text);
  if (y && !is_fixed_pair && (x->channels == 2 || y->channels == 2))
    return gst_cuf_complain (complaint, both,
        "bad map-y: %s holds both maps, so it belongs in map-x alone",
        (x->channels == 2 ? settings->map_x : settings->map_y)->text);
  if (y && (x->width != y->width || x->height != y->height))
    return gst_cuf_complain (complaint, both, "bad map-y: %s is %dx%d, and map-x, %s, is %dx%d",
        settings->map_y->text, y->width, y->height, settings->map_x->text, x->width, x->height);

  map->field = y ? join (GST_CUF_REMAP (warp), x, y) : g_bytes_ref (settings->map_x->parsed);
  if (!map->field)
    return gst_cuf_complain (complaint, both, "out of host memory for map-x and map-y");

  const GstCufNpy *field = g_bytes_get_data (map->field, NULL);
  map->map = (CufMap){ .kind = CUF_MAP_FIELD,
    .field = { field->values, field->width, field->height, field->serial } };
  map->natural_width = field->width;
  map->natural_height = field->height;
  map->needs_natural_size = TRUE;
  return TRUE;
}

static void
finalize (GObject *object)
{
  g_bytes_unref (GST_CUF_REMAP (object)->joined);
  g_mutex_clear (&GST_CUF_REMAP (object)->lock);
  G_OBJECT_CLASS (gst_cuf_remap_parent_class)->finalize (object);
}

static void
gst_cuf_remap_class_init (GstCufRemapClass *klass)
{
  GstCufWarpClass *warp_class = GST_CUF_WARP_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA remap",
      "Filter/Effect/Video/Hardware", "Moves each pixel by a map from a file", GST_CUF_AUTHOR);
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_CUF_FILTER_CLASS (klass)->core.schema.size = sizeof (Settings);
  warp_class->make_map = make_map;

  gst_cuf_add_text (warp_class, FIELD (map_x), "map-x", "X map",
      "An .npy file with the input x of each output pixel, or with x and y as height x width x 2",
      parse_file);
  gst_cuf_add_text (warp_class, FIELD (map_y), "map-y", "Y map",
      "An .npy file with the input y of each output pixel, or the second of OpenCV's CV_16SC2 maps",
      parse_file);
}

static void
gst_cuf_remap_init (GstCufRemap *self)
{
  g_mutex_init (&self->lock);
}
