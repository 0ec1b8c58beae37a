/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/redact/gstcufhold.h"

#include <math.h>

#include "common/limits.h"
#include "common/rect.h"

/* Two boxes show one object if they share this much of what they cover together. */
#define LEAST_OVERLAP 0.5

/* The most that an object is taken to move between two looks, in its own sizes. */
#define MAX_STEP 2

/* An object may speed up while it is lost, so its box grows by more than its last speed gives. */
#define SPEED_RESERVE 1.5

/* A lost region, by which one that is found again may be recognised. */
typedef struct {
  CufRect expected; /* where it would be by now */
  guint index;
  gboolean is_found;
} Earlier;

#define HELD(hold, index) (&g_array_index ((hold)->regions, GstCufHeldRegion, index))

void
gst_cuf_hold_init (GstCufHold *hold)
{
  *hold = (GstCufHold){ g_array_new (FALSE, FALSE, sizeof (GstCufHeldRegion)),
    g_array_new (FALSE, FALSE, sizeof (Earlier)), .last_time = GST_CLOCK_TIME_NONE };
}

void
gst_cuf_hold_clear (GstCufHold *hold)
{
  g_array_unref (hold->regions);
  g_array_unref (hold->earlier);
}

void
gst_cuf_hold_reset (GstCufHold *hold)
{
  g_array_set_size (hold->regions, 0);
  hold->last_time = GST_CLOCK_TIME_NONE;
}

/* The box with each edge moved by its speed, over a multiple of its age. */
static CufRect
move_edges (const GstCufHeldRegion *region, gdouble ages, gboolean only_outwards)
{
  const gdouble seconds = ages * (gdouble) region->age / GST_SECOND, far = CUF_MAX_SIZE * 4;
  const CufRect box = region->box;
  gint steps[4];

  for (gint edge = 0; edge < 4; edge++) {
    const gdouble outwards =
        CLAMP (region->speeds[edge] * seconds * (edge < 2 ? -1 : 1), -far, far);

    steps[edge] = only_outwards ? (gint) ceil (MAX (outwards, 0)) : (gint) lrint (outwards);
  }
  return (CufRect){ box.x - steps[0], box.y - steps[1], MAX (box.width + steps[0] + steps[2], 1),
    MAX (box.height + steps[1] + steps[3], 1) };
}

CufRect
gst_cuf_held_region_reach (const GstCufHeldRegion *region, GstClockTime later)
{
  GstCufHeldRegion then = *region;

  then.age += MIN (later, G_MAXUINT64 - then.age);
  return then.age > 0 ? move_edges (&then, SPEED_RESERVE, TRUE) : region->box;
}

/* Under a crop meta the caps have the cropped size, while regions lie in the stored frame. */
static void
follow_size (GstCufHold *hold, GstBuffer *frame)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (frame);
  const gint width = meta ? (gint) meta->width : hold->info.width,
             height = meta ? (gint) meta->height : hold->info.height;

  /* A damaged frame's meta can say anything. */
  if (width <= 0 || height <= 0 || (width == hold->width && height == hold->height))
    return;
  for (guint i = 0; hold->width > 0 && i < hold->regions->len; i++) {
    const gdouble factors[] = { (gdouble) width / hold->width, (gdouble) height / hold->height };

    HELD (hold, i)->box = gst_cuf_box_scale (HELD (hold, i)->box, factors[0], factors[1]);
    for (gint edge = 0; edge < 4; edge++)
      HELD (hold, i)->speeds[edge] *= (gfloat) factors[edge % 2];
  }
  hold->width = width;
  hold->height = height;
}

static GstClockTime
take_time (GstCufHold *hold, GstClockTime now)
{
  const GstClockTime before = hold->last_time;

  hold->last_time = now;
  if (GST_CLOCK_TIME_IS_VALID (now) && now > before)
    return now - before;
  return hold->info.fps_n > 0
      ? MAX (gst_util_uint64_scale_int (GST_SECOND, hold->info.fps_d, hold->info.fps_n), 1)
      : GST_CUF_USUAL_FRAME_DURATION;
}

/* After a timestamp that stepped back, the step forward is no time that has passed. */
static void
grow_older (GstCufHold *hold, GstClockTime now, GstClockTime hold_time)
{
  const gboolean has_advanced = GST_CLOCK_TIME_IS_VALID (now) && now > hold->last_time;
  const GstClockTime step = hold->step = take_time (hold, now);
  guint kept = 0;

  for (guint i = 0; i < hold->regions->len; i++) {
    GstCufHeldRegion region = *HELD (hold, i);

    region.age += MIN (step, G_MAXUINT64 - region.age);
    if (has_advanced && now > region.seen)
      region.age = MIN (region.age, now - region.seen);
    if (region.age <= hold_time)
      *HELD (hold, kept++) = region;
  }
  g_array_set_size (hold->regions, kept);
}

/* Intersection over union. */
static gdouble
overlap_of (CufRect a, CufRect b)
{
  const gint width = MIN (a.x + a.width, b.x + b.width) - MAX (a.x, b.x),
             height = MIN (a.y + a.height, b.y + b.height) - MAX (a.y, b.y);

  if (width <= 0 || height <= 0)
    return 0;

  const gdouble shared = (gdouble) width * height;
  return shared / ((gdouble) a.width * a.height + (gdouble) b.width * b.height - shared);
}

static gint
by_left_edge (gconstpointer a, gconstpointer b)
{
  const Earlier *first = a, *second = b;

  return first->expected.x != second->expected.x
      ? (first->expected.x > second->expected.x ? 1 : -1)
      : (first->index > second->index) - (first->index < second->index);
}

/* Sorted, so that each new region is compared only with those near it. */
static void
list_earlier (GstCufHold *hold)
{
  g_array_set_size (hold->earlier, hold->regions->len);
  for (guint i = 0; i < hold->regions->len; i++)
    g_array_index (hold->earlier, Earlier, i) =
        (Earlier){ move_edges (HELD (hold, i), 1, FALSE), i };
  g_array_sort (hold->earlier, by_left_edge);
}

static Earlier *
first_earlier_from (GstCufHold *hold, gint64 left)
{
  guint low = 0;

  for (guint high = hold->earlier->len; low < high;) {
    const guint middle = (low + high) / 2;

    if (g_array_index (hold->earlier, Earlier, middle).expected.x < left)
      low = middle + 1;
    else
      high = middle;
  }
  return &g_array_index (hold->earlier, Earlier, low);
}

/* Above 0 if the two could show one object that moves fast, and higher the nearer they are. */
static gdouble
nearness_of (CufRect found, CufRect expected)
{
  const gdouble across = (gdouble) found.width / expected.width,
                down = (gdouble) found.height / expected.height;

  if (MAX (across, down) > 2 || MIN (across, down) < 0.5)
    return 0;
  return MAX_STEP -
      MAX (fabs ((gdouble) found.x - expected.x) / found.width,
          fabs ((gdouble) found.y - expected.y) / found.height);
}

/* One step is noisy, so it is averaged with the speed before it. */
static void
take_speed (GstCufHeldRegion *found, const GstCufHeldRegion *before)
{
  const CufRect to = found->box, from = before->box;
  const gint steps[] = { to.x - from.x, to.y - from.y, to.x - from.x + (to.width - from.width),
    to.y - from.y + (to.height - from.height) };

  for (gint edge = 0; edge < 4; edge++) {
    const gfloat speed = (gfloat) (steps[edge] * (gdouble) GST_SECOND / (gdouble) before->age);

    found->speeds[edge] = before->has_speed ? (before->speeds[edge] + speed) / 2 : speed;
  }
  found->has_speed = TRUE;
}

/* A region that is found again is not lost. Each takes the place of one alone, so that of two
 * people who pass each other, the one that the detector misses is still held. An earlier region
 * that is only near gives the speed, and stays. */
static void
match_with_earlier (GstCufHold *hold, GstCufHeldRegion *found)
{
  const gint64 reach = (gint64) MAX_STEP * found->box.width;
  const Earlier *end = first_earlier_from (hold, found->box.x + reach);
  gdouble most_overlap = LEAST_OVERLAP, most_nearness = 0;
  Earlier *same = NULL, *nearest = NULL;

  for (Earlier *earlier = first_earlier_from (hold, found->box.x - reach); earlier < end;
       earlier++) {
    const GstCufHeldRegion *region = HELD (hold, earlier->index);

    if (earlier->is_found || region->label != found->label ||
        ABS ((gint64) earlier->expected.y - found->box.y) >= (gint64) MAX_STEP * found->box.height)
      continue;

    const gdouble overlap =
        MAX (overlap_of (earlier->expected, found->box), overlap_of (region->box, found->box));
    const gdouble nearness = nearness_of (found->box, earlier->expected);
    if (overlap >= most_overlap) {
      most_overlap = overlap;
      same = earlier;
    }
    if (nearness > most_nearness) {
      most_nearness = nearness;
      nearest = earlier;
    }
  }
  if (same)
    same->is_found = TRUE;
  if (same || nearest)
    take_speed (found, HELD (hold, (same ? same : nearest)->index));
}

/* Returns how many of the earlier regions are left, which come first. */
static guint
drop_those_found (GstCufHold *hold)
{
  guint n_lost = hold->earlier->len, kept = 0;

  for (guint i = 0; i < hold->earlier->len; i++) {
    const Earlier *earlier = &g_array_index (hold->earlier, Earlier, i);

    if (earlier->is_found) {
      HELD (hold, earlier->index)->box.width = 0;
      n_lost--;
    }
  }
  for (guint i = 0; i < hold->regions->len; i++) {
    if (HELD (hold, i)->box.width > 0)
      *HELD (hold, kept++) = *HELD (hold, i);
  }
  g_array_set_size (hold->regions, kept);
  return n_lost;
}

/* Leaves `count` fewer, which cover no less for no shorter. */
static void
join_oldest (GstCufHold *hold, guint count)
{
  GstCufHeldRegion *all = HELD (hold, count);

  all->box = gst_cuf_held_region_reach (all, 0);
  memset (all->speeds, 0, sizeof all->speeds);
  for (guint i = 0; i < count; i++) {
    all->box = cuf_rect_around (all->box, gst_cuf_held_region_reach (HELD (hold, i), 0));
    all->age = MIN (all->age, HELD (hold, i)->age);
  }
  all->is_joined = TRUE;
  g_array_remove_range (hold->regions, 0, count);
}

void
gst_cuf_hold_advance (GstCufHold *hold, GstBuffer *frame, GstClockTime running_time,
    GstClockTime hold_time, const GArray *found)
{
  follow_size (hold, frame);
  grow_older (hold, running_time, hold_time);
  list_earlier (hold);
  if (!found)
    g_array_append_vals (hold->regions,
        &(GstCufHeldRegion){ GST_CUF_EVERYWHERE, .seen = running_time, .is_joined = TRUE }, 1);
  for (guint i = 0; found && i < found->len; i++) {
    const GstCufRegion *region = &g_array_index (found, GstCufRegion, i);

    if (region->box.width > 0 && region->box.height > 0) {
      GstCufHeldRegion held = { gst_cuf_box_scale (region->box, 1, 1), region->label,
        .seen = running_time };

      if (hold->earlier->len > 0)
        match_with_earlier (hold, &held);
      g_array_append_val (hold->regions, held);
    }
  }

  const guint n_lost = drop_those_found (hold);
  if (n_lost > GST_CUF_MAX_LOST_REGIONS)
    join_oldest (hold, n_lost - GST_CUF_MAX_LOST_REGIONS);
}
