/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/redact/gstcufhold.h"

#include <math.h>

#include "common/rect.h"

/* For caps without a frame rate. */
#define USUAL_FRAME_DURATION (GST_SECOND / 30)

/* Two boxes show one object if they share this much of what they cover together. */
#define LEAST_OVERLAP 0.5

/* Edges are kept within this of 0, far outside any frame, so that no sum of two overflows. */
#define FAR (G_MAXINT / 4)

#define HELD(hold, index) (&g_array_index ((hold)->regions, GstCufHeldRegion, index))

void
gst_cuf_hold_init (GstCufHold *hold)
{
  *hold = (GstCufHold){ g_array_new (FALSE, FALSE, sizeof (GstCufHeldRegion)),
    .frame_duration = USUAL_FRAME_DURATION, .last_time = GST_CLOCK_TIME_NONE };
}

void
gst_cuf_hold_clear (GstCufHold *hold)
{
  g_array_unref (hold->regions);
}

void
gst_cuf_hold_reset (GstCufHold *hold)
{
  g_array_set_size (hold->regions, 0);
  hold->last_time = GST_CLOCK_TIME_NONE;
}

/* Rounds outwards. */
static CufRect
scale_box (CufRect box, gdouble scale_x, gdouble scale_y)
{
  const gint left = (gint) CLAMP (floor (box.x * scale_x), -FAR, FAR - 1),
             top = (gint) CLAMP (floor (box.y * scale_y), -FAR, FAR - 1);
  const gint right = (gint) CLAMP (ceil (((gdouble) box.x + box.width) * scale_x), 1 - FAR, FAR),
             bottom = (gint) CLAMP (ceil (((gdouble) box.y + box.height) * scale_y), 1 - FAR, FAR);

  return (CufRect){ left, top, right - left, bottom - top };
}

void
gst_cuf_hold_set_info (GstCufHold *hold, const GstVideoInfo *info)
{
  for (guint i = 0; i < hold->regions->len; i++)
    HELD (hold, i)->box = scale_box (HELD (hold, i)->box, (gdouble) info->width / hold->width,
        (gdouble) info->height / hold->height);
  hold->width = info->width;
  hold->height = info->height;
  hold->frame_duration = info->fps_n > 0
      ? MAX (gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n), 1)
      : USUAL_FRAME_DURATION;
}

static GstClockTime
take_time (GstCufHold *hold, GstClockTime now)
{
  const GstClockTime before = hold->last_time;

  hold->last_time = now;
  return GST_CLOCK_TIME_IS_VALID (now) && now > before ? now - before : hold->frame_duration;
}

static void
grow_older (GstCufHold *hold, GstClockTime step, GstClockTime hold_time)
{
  guint expired = 0;

  for (guint i = 0; i < hold->regions->len; i++) {
    GstCufHeldRegion *region = HELD (hold, i);

    region->age += MIN (step, G_MAXUINT64 - region->age);
    expired += region->age > hold_time;
  }
  g_array_remove_range (hold->regions, 0, expired);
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

/* A region that is found again is not lost. Each takes the place of one alone, so that of two
 * people who pass each other, the one that the detector misses is still held. Returns how many of
 * the first `n_lost` are left. */
static guint
drop_predecessor (GstCufHold *hold, guint n_lost, const GstCufHeldRegion *found)
{
  gdouble most = LEAST_OVERLAP;
  guint best = n_lost;

  for (guint i = 0; i < n_lost; i++) {
    const gdouble overlap =
        HELD (hold, i)->label == found->label ? overlap_of (HELD (hold, i)->box, found->box) : 0;

    if (overlap >= most) {
      most = overlap;
      best = i;
    }
  }
  if (best == n_lost)
    return n_lost;
  g_array_remove_index (hold->regions, best);
  return n_lost - 1;
}

/* Leaves `count` fewer, which cover no less for no shorter. */
static void
join_oldest (GstCufHold *hold, guint count)
{
  CufRect *all = &HELD (hold, count)->box;

  for (guint i = 0; i < count; i++)
    *all = cuf_rect_around (*all, HELD (hold, i)->box);
  g_array_remove_range (hold->regions, 0, count);
}

void
gst_cuf_hold_advance (
    GstCufHold *hold, GstClockTime running_time, GstClockTime hold_time, const GArray *found)
{
  grow_older (hold, take_time (hold, running_time), hold_time);

  guint n_lost = hold->regions->len;
  for (guint i = 0; i < found->len; i++) {
    const GstCufRegion *region = &g_array_index (found, GstCufRegion, i);

    if (region->box.width > 0 && region->box.height > 0) {
      const GstCufHeldRegion held = { scale_box (region->box, 1, 1), region->label };

      n_lost = drop_predecessor (hold, n_lost, &held);
      g_array_append_val (hold->regions, held);
    }
  }
  if (n_lost > GST_CUF_MAX_LOST_REGIONS)
    join_oldest (hold, n_lost - GST_CUF_MAX_LOST_REGIONS);
}
