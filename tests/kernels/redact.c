/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reference marks hidden pixels one by one, and sums each cell by a look at every sample. */
#include "kernels/redact/redact.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

enum {
  MANY_REGIONS = 1000,
  MOST_POLYGONS = 3,
  MOST_POINTS = 7,
};

/* Both ends are included. */
typedef struct {
  int low[2], high[2];
} Box;

typedef struct {
  Box box;
  int shorter_side;
} Group;

typedef struct {
  const Frame *in;
  CufPicture picture; /* of the crop */
  CufRedactParams params;
  CufPolygons polygons;
  CufRedactRegion regions[MANY_REGIONS];
  int n_regions;

  bool *hidden; /* by pixel */
  Group groups[MANY_REGIONS + MOST_POLYGONS];
  int n_groups;
  double *expected[CUF_MAX_CHANNELS];
} Redact;

static int
pixels_along (const Redact *self, int axis)
{
  return axis ? self->picture.height : self->picture.width;
}

static bool
is_halved (const Redact *self, int component, int axis)
{
  return is_chroma (self->picture.format, component) &&
      (axis ? self->picture.format->sub_y : self->picture.format->sub_x);
}

static int
samples_along (const Redact *self, int component, int axis)
{
  return is_halved (self, component, axis) ? (pixels_along (self, axis) + 1) / 2
                                           : pixels_along (self, axis);
}

/* The first and last sample that a pixel takes its colour from, in the input or the output. Rows of
 * an interlaced frame may belong to either field. */
static void
samples_of_pixel (const Redact *self, int component, int axis, int pixel, int *low, int *high)
{
  const int odd_crop = (axis ? self->in->crop.y : self->in->crop.x) % 2;
  const int woven = axis && self->params.interlaced;

  *low = *high = pixel;
  if (is_halved (self, component, axis)) {
    *low = cuf_max (pixel - woven, 0) / 2;
    *high = cuf_min ((pixel + odd_crop + woven) / 2, samples_along (self, component, axis) - 1);
  }
}

static Box
samples_of_box (const Redact *self, int component, Box pixels)
{
  Box box;

  for (int axis = 0, unused; axis < 2; axis++) {
    samples_of_pixel (self, component, axis, pixels.low[axis], &box.low[axis], &unused);
    samples_of_pixel (self, component, axis, pixels.high[axis], &unused, &box.high[axis]);
  }
  return box;
}

/* Exact, since all coordinates are quarters. */
static double
side_of (CufPoint a, CufPoint b, double x, double y)
{
  return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

static bool
edge_enters_pixel (CufPoint a, CufPoint b, int x, int y)
{
  bool left = false, right = false;

  if (fmax (a.x, b.x) <= x - 0.5 || fmin (a.x, b.x) >= x + 0.5 || fmax (a.y, b.y) <= y - 0.5 ||
      fmin (a.y, b.y) >= y + 0.5)
    return false;
  for (int corner = 0; corner < 4; corner++) {
    const double side = side_of (a, b, x - 0.5 + (corner & 1), y - 0.5 + (corner >> 1));

    left |= side > 0;
    right |= side < 0;
  }
  return left == right;
}

static bool
polygon_covers (const CufPoint *points, int count, int x, int y)
{
  int winding = 0;

  for (int i = 0; i < count; i++) {
    const CufPoint a = points[i], b = points[(i + 1) % count];

    if (edge_enters_pixel (a, b, x, y))
      return true;
    if ((a.x <= x) != (b.x <= x) && (side_of (a, b, x, y) > 0) == (a.x <= x))
      winding += a.x <= x ? 1 : -1;
  }
  return winding != 0;
}

static void
mark_polygon (Redact *self, const CufPoint *points, int count)
{
  Group group = { { { INT32_MAX, INT32_MAX }, { INT32_MIN, INT32_MIN } }, INT32_MAX };
  Box *box = &group.box;

  for (int axis = 0; axis < 2; axis++) {
    for (int i = 0; i < count; i++) {
      const double at = axis ? points[i].y : points[i].x;

      box->low[axis] = cuf_min (box->low[axis], (int) floor (at - 0.5) + 1);
      box->high[axis] = cuf_max (box->high[axis], (int) ceil (at + 0.5) - 1);
    }
    group.shorter_side = cuf_min (group.shorter_side, box->high[axis] - box->low[axis] + 1);
    box->low[axis] = cuf_max (box->low[axis], 0);
    box->high[axis] = cuf_min (box->high[axis], pixels_along (self, axis) - 1);
  }
  if (box->low[0] <= box->high[0] && box->low[1] <= box->high[1])
    self->groups[self->n_groups++] = group;
  for (int i = 0; i < self->picture.width * self->picture.height; i++)
    self->hidden[i] |=
        polygon_covers (points, count, i % self->picture.width, i / self->picture.width);
}

static void
mark_region (Redact *self, const CufRedactRegion *region)
{
  const CufRect box = region->box;

  for (int y = box.y; y < box.y + box.height; y++)
    memset (&self->hidden[y * self->picture.width + box.x], true, box.width);
  self->groups[self->n_groups++] =
      (Group){ { { box.x, box.y }, { box.x + box.width - 1, box.y + box.height - 1 } },
        region->shorter_side };
}

static bool
join_if_touching (const Redact *self, Group *group, const Group *other)
{
  const Box a = samples_of_box (self, 1, group->box), b = samples_of_box (self, 1, other->box);

  if (a.high[0] < b.low[0] || b.high[0] < a.low[0] || a.high[1] < b.low[1] || b.high[1] < a.low[1])
    return false;
  for (int axis = 0; axis < 2; axis++) {
    group->box.low[axis] = cuf_min (group->box.low[axis], other->box.low[axis]);
    group->box.high[axis] = cuf_max (group->box.high[axis], other->box.high[axis]);
  }
  group->shorter_side = cuf_max (group->shorter_side, other->shorter_side);
  return true;
}

static void
join_groups (Redact *self)
{
  for (int before = -1; before != self->n_groups;) {
    before = self->n_groups;
    for (int i = 0; i < self->n_groups; i++) {
      for (int j = self->n_groups - 1; j > i; j--) {
        if (join_if_touching (self, &self->groups[i], &self->groups[j]))
          self->groups[j] = self->groups[--self->n_groups];
      }
    }
  }
}

static int
input_code (const Redact *self, int component, int x, int y)
{
  return frame_code (self->in, component,
      x + samples_in (&self->in->whole, self->in->crop, component, 0).first,
      y + samples_in (&self->in->whole, self->in->crop, component, 1).first);
}

/* A group's cells in one component. */
typedef struct {
  Box box;
  int length[2], count[2];
  double *means;
} Cells;

static int
cell_along (const Cells *cells, int axis, int sample)
{
  return (sample - cells->box.low[axis]) * cells->count[axis] / cells->length[axis];
}

static int
cell_at (const Cells *cells, int x, int y)
{
  return cell_along (cells, 1, y) * cells->count[0] + cell_along (cells, 0, x);
}

static Cells
find_cells (const Redact *self, const Group *group, int component)
{
  Cells cells = { samples_of_box (self, component, group->box) };

  for (int axis = 0; axis < 2; axis++) {
    const int pixels = group->box.high[axis] - group->box.low[axis] + 1;
    const double size = fmax ((double) group->shorter_side / self->params.cells, 2);

    cells.length[axis] = cells.box.high[axis] - cells.box.low[axis] + 1;
    cells.count[axis] = cuf_clamp ((int) (pixels / size + 1e-9), 1, 256);
  }

  const int n_cells = cells.count[0] * cells.count[1];
  int *counts = calloc (n_cells, sizeof *counts);
  cells.means = calloc (n_cells, sizeof *cells.means);
  for (int y = cells.box.low[1]; y <= cells.box.high[1]; y++) {
    for (int x = cells.box.low[0]; x <= cells.box.high[0]; x++) {
      cells.means[cell_at (&cells, x, y)] += input_code (self, component, x, y);
      counts[cell_at (&cells, x, y)]++;
    }
  }
  for (int i = 0; i < n_cells; i++)
    cells.means[i] = floor (cells.means[i] / counts[i] + 0.5);
  free (counts);
  return cells;
}

static double
blurred_at (const Cells *cells, int x, int y)
{
  double at[2], sum = 0;

  for (int axis = 0; axis < 2; axis++) {
    const double share = ((axis ? y : x) - cells->box.low[axis] + 0.5) / cells->length[axis];

    at[axis] = fmin (fmax (share * cells->count[axis] - 0.5, 0), cells->count[axis] - 1);
  }
  for (int row = (int) at[1]; row <= (int) ceil (at[1]); row++) {
    for (int column = (int) at[0]; column <= (int) ceil (at[0]); column++)
      sum += (1 - fabs (at[0] - column)) * (1 - fabs (at[1] - row)) *
          cells->means[row * cells->count[0] + column];
  }
  return sum;
}

static void
expect_group (Redact *self, const Group *group, int component)
{
  const Cells cells = find_cells (self, group, component);
  const double color = code_of_argb (&self->picture, self->params.color, component);

  for (int y = group->box.low[1]; y <= group->box.high[1]; y++) {
    for (int x = group->box.low[0]; x <= group->box.high[0]; x++) {
      const Box used = samples_of_box (self, component, (Box){ { x, y }, { x, y } });

      for (int v = used.low[1]; v <= used.high[1] && self->hidden[y * self->picture.width + x];
           v++) {
        for (int u = used.low[0]; u <= used.high[0]; u++)
          self->expected[component][v * self->picture.width + u] =
              self->params.method == CUF_REDACT_FILL   ? color
              : self->params.method == CUF_REDACT_BLUR ? blurred_at (&cells, u, v)
                                                       : cells.means[cell_at (&cells, u, v)];
      }
    }
  }
  free (cells.means);
}

static void
work_out_reference (Redact *self)
{
  const int n_pixels = self->picture.width * self->picture.height;
  const int *starts = self->polygons.starts;

  self->hidden = calloc (n_pixels, sizeof *self->hidden);
  for (int i = 0; i < self->n_regions; i++)
    mark_region (self, &self->regions[i]);
  for (int i = 0; i < self->polygons.count; i++)
    mark_polygon (self, self->polygons.points + starts[i], starts[i + 1] - starts[i]);
  join_groups (self);
  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    self->expected[c] = malloc (n_pixels * sizeof (double));
    for (int i = 0; i < n_pixels; i++)
      self->expected[c][i] = NAN;
    for (int i = 0; i < self->n_groups && has_component (self->picture.format, c); i++)
      expect_group (self, &self->groups[i], c);
  }
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Redact *self = data;
  const double code = self->expected[component][y * self->picture.width + x];

  if (isnan (code))
    return (Expected){ input_code (self, component, x, y), input_code (self, component, x, y) };
  return (Expected){ code, code, self->params.method == CUF_REDACT_BLUR };
}

static void
draw_regions (Random *random, Redact *self)
{
  const bool many = one_in (random, 10);
  const int most = many ? random_int (random, 1, 6) : one_in (random, 2) ? 40 : CUF_MAX_SIZE;

  self->n_regions = random_int (random, 0, many ? MANY_REGIONS : 6);
  for (CufRedactRegion *region = self->regions; region < self->regions + self->n_regions;
       region++) {
    CufRect *box = &region->box;

    box->width = random_int (random, 1, cuf_min (most, self->picture.width));
    box->height = random_int (random, 1, cuf_min (most, self->picture.height));
    box->x = random_int (random, 0, self->picture.width - box->width);
    box->y = random_int (random, 0, self->picture.height - box->height);
    region->shorter_side = cuf_min (box->width, box->height);
    if (!many && one_in (random, 10))
      region->shorter_side += random_int (random, 1, one_in (random, 2) ? 50 : 1 << 29);
  }
}

/* They cross themselves and the picture's edges, and many points lie on pixels' edges. */
static void
draw_polygons (Random *random, Redact *self)
{
  CufPolygons *polygons = &self->polygons;
  const int steps = 1 << random_int (random, 0, 2); /* in a pixel */

  polygons->count = one_in (random, 2) ? random_int (random, 1, MOST_POLYGONS) : 0;
  for (int i = 0; i < polygons->count; i++) {
    polygons->starts[i + 1] = polygons->starts[i] + random_int (random, 3, MOST_POINTS);
    for (int j = polygons->starts[i]; j < polygons->starts[i + 1]; j++) {
      CufPoint *point = &polygons->points[j];

      point->x =
          random_int (random, -9 * steps, (self->picture.width + 9) * steps) / (double) steps;
      point->y =
          random_int (random, -9 * steps, (self->picture.height + 9) * steps) / (double) steps;
      if (j > 0 && one_in (random, 3))
        point->x = point[-1].x;
      if (j > 0 && one_in (random, 3))
        point->y = point[-1].y;
    }
  }
}

void
check_redact (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_picture (test);
  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &picture);
  Redact *self = calloc (1, sizeof *self);

  self->in = &in;
  self->params.bit_depth = random_bit_depth (test, &in);
  self->picture = with_depth (picture, self->params.bit_depth);
  self->params.method = random_int (random, CUF_REDACT_PIXELATE, CUF_REDACT_FILL);
  self->params.cells = random_int (random, 1,
      one_in (random, 8)       ? 256
          : one_in (random, 2) ? 9
                               : 2);
  self->params.color = random_bits (random);
  self->params.interlaced = one_in (random, 4);
  self->params.polygons = &self->polygons;
  draw_regions (random, self);
  draw_polygons (random, self);
  describe (test, "method %d, %d cells, %d regions, %d polygons%s", self->params.method,
      self->params.cells, self->n_regions, self->polygons.count,
      self->params.interlaced ? ", interlaced" : "");

  for (int op = 0; op < test->n_ops; op++)
    require (cuf_redact_plan (test->ops[op], &self->params, &in.images[op].picture, &test->error) &&
            cuf_redact_set_regions (test->ops[op], self->regions, self->n_regions, &test->error),
        &test->error);
  work_out_reference (self);
  run_and_check (test, &in, &out, reference, self);

  for (int c = 0; c < CUF_MAX_CHANNELS; c++)
    free (self->expected[c]);
  free (self->hidden);
  free (self);
  frame_free (test, &in);
  frame_free (test, &out);
}
