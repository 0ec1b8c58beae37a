/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufsightings.h"

#include "common/rect.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/tensor/gstcuftensormeta.h"

/* The overlap from which two sightings show one object. */
#define SAME 0.5
/* Of a tile's size. A box that ends this near an edge may go on beyond it. */
#define NEAR_EDGE 0.01

/* The slots in which an object was seen, as bits. */
typedef guint64 Tiles[GST_CUF_MAX_TILES * GST_CUF_MAX_TILES / 64 + 1];

static void
sighting_clear (gpointer sighting)
{
  g_clear_pointer (&((GstCufSighting *) sighting)->points, g_array_unref);
}

GArray *
gst_cuf_sightings_new (void)
{
  GArray *sightings = g_array_new (FALSE, FALSE, sizeof (GstCufSighting));

  g_array_set_clear_func (sightings, sighting_clear);
  return sightings;
}

static gint
best_first (gconstpointer a, gconstpointer b)
{
  const gfloat first = ((const GstCufSighting *) a)->region.score,
               second = ((const GstCufSighting *) b)->region.score;

  return (first < second) - (first > second);
}

static gboolean
is_cut (const GstCufSighting *sighting)
{
  const CufRect box = sighting->region.box, tile = sighting->source;

  return sighting->tile > 0 &&
      (MIN (box.x - tile.x, tile.x + tile.width - box.x - box.width) <= NEAR_EDGE * tile.width ||
          MIN (box.y - tile.y, tile.y + tile.height - box.y - box.height) <=
              NEAR_EDGE * tile.height);
}

static gint
whole_first (gconstpointer a, gconstpointer b)
{
  return is_cut (a) != is_cut (b) ? is_cut (a) - is_cut (b) : best_first (a, b);
}

static gdouble
area (CufRect box)
{
  return (gdouble) MAX (box.width, 0) * MAX (box.height, 0);
}

static CufRect
intersect (CufRect a, CufRect b)
{
  const gint x = MAX (a.x, b.x), y = MAX (a.y, b.y);

  return (CufRect){ x, y, MIN (a.x + a.width, b.x + b.width) - x,
    MIN (a.y + a.height, b.y + b.height) - y };
}

/* The intersection over union, within the part of the frame that both slots show. So a piece that
 * a tile has cut off still matches the whole, and a small object in front of a large one does not.
 */
static gdouble
likeness (const GstCufSighting *a, const GstCufSighting *b)
{
  const gdouble shared = area (intersect (a->region.box, b->region.box));

  return shared > 0 && a->region.label == b->region.label ? shared /
          (area (intersect (a->region.box, b->source)) +
              area (intersect (b->region.box, a->source)) - shared)
                                                          : 0;
}

static void
absorb (GstCufSighting *kept, GstCufSighting *other)
{
  if (is_cut (other))
    kept->region.box = cuf_rect_around (kept->region.box, other->region.box);
  kept->region.score = MAX (kept->region.score, other->region.score);
  kept->source = cuf_rect_around (kept->source, other->source);
  sighting_clear (other);
}

/* Within one slot, the model has told the objects apart. So each has at most one sighting there. */
void
gst_cuf_sightings_merge_tiles (GArray *sightings)
{
  g_autofree Tiles *seen = g_new0 (Tiles, sightings->len);
  GstCufSighting *list = (GstCufSighting *) sightings->data;
  guint count = 0;

  g_array_sort (sightings, whole_first);
  for (guint i = 0; i < sightings->len; i++) {
    GstCufSighting own = list[i];
    const guint64 bit = (guint64) 1 << own.tile % 64;
    gdouble best = SAME;
    guint match = count;

    list[i].points = NULL;
    for (guint j = 0; j < count; j++) {
      const gdouble like = seen[j][own.tile / 64] & bit ? 0 : likeness (&list[j], &own);

      match = like > best ? j : match;
      best = MAX (best, like);
    }
    seen[match][own.tile / 64] |= bit;
    if (match < count)
      absorb (&list[match], &own);
    else
      list[count++] = own;
  }
  g_array_sort (g_array_set_size (sightings, count), best_first);
}

static GBytes *
points_in_shares (const GstCufSighting *sighting)
{
  const CufRect box = sighting->region.box;
  const gsize size = sighting->points->len * sizeof (GstCufKeypoint);
  GstCufKeypoint *points = g_memdup2 (sighting->points->data, size);

  for (guint i = 0; i < sighting->points->len; i++) {
    points[i].x = (points[i].x - (gfloat) box.x) / (gfloat) box.width;
    points[i].y = (points[i].y - (gfloat) box.y) / (gfloat) box.height;
  }
  return g_bytes_new_take (points, size);
}

void
gst_cuf_sightings_add (
    const GArray *sightings, const GstCufExamination *examination, GstBuffer *frame)
{
  const guint count = sightings ? sightings->len : 0;
  const GstCufSighting *list = sightings ? (const GstCufSighting *) sightings->data : NULL;
  g_autofree GstCufNewRegion *regions = g_new (GstCufNewRegion, count);

  for (guint i = 0; i < count; i++)
    regions[i] = list[i].region;
  gst_cuf_examination_add (examination, frame, regions, count);
  if (count == 0 || !list->points)
    return;

  g_autoptr (GArray) added = gst_cuf_regions_read_last (frame, count);
  for (guint i = 0; i < added->len; i++) {
    g_autoptr (GBytes) points = points_in_shares (&list[i]);

    gst_cuf_region_set_points (frame, &g_array_index (added, GstCufRegion, i), points);
  }
}
