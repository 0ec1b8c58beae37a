/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/parts.h"

#include <math.h>

#include "common/color.h"
#include "kernels/resize/weights.h"

/* How far a sum may be from the definition before it is rounded, in output codes. */
static const double max_error = 0.98, max_converted_error = 1.9;
/* Beyond this gain in one direction, 16-bit intermediates could overflow. */
static const double max_narrow_gain = 1.9;

enum {
  DITHERED_DEPTH = 12 /* what the 16 steps of the dither make of 8 bits */
};

typedef struct {
  const CufResizeParams *params;
  const CufPicture *in, *out;
  CufColorTransform color;
  CufResizeFilters *filters;
  double input_error; /* from the bits that are left unread, as a fraction of its range */
} Planner;

static int
count_channels (const CufFormat *format, int first_grid, int n_grids)
{
  int channels = 0;

  for (int grid = first_grid; grid < first_grid + n_grids; grid++)
    channels += format->grids[grid].channels;
  return channels;
}

static int
output_component (const Planner *planner, CufResizeOutput output)
{
  return planner->out->format->grids[output.grid].components[output.channel];
}

static void
add_outputs (const Planner *planner, CufResizePart *part)
{
  const CufPicture *out = planner->out;
  const CufRect content = planner->params->content;
  const CufSites x = cuf_picture_sites (out, part->first_grid, CUF_X),
                 y = cuf_picture_sites (out, part->first_grid, CUF_Y);

  part->width = x.count;
  part->height = y.count;
  part->content = (CufRect){ content.x / x.spacing, content.y / y.spacing,
    cuf_div_up (content.width, x.spacing), cuf_div_up (content.height, y.spacing) };
  part->content.height = cuf_min (part->content.height, y.count - part->content.y);

  for (int grid = part->first_grid; grid < part->first_grid + part->n_grids; grid++) {
    uint16_t border[CUF_MAX_CHANNELS];

    cuf_color_samples (out, grid, planner->params->border_color, border);
    for (int c = 0; c < out->format->grids[grid].channels; c++)
      part->outputs[part->n_outputs++] =
          (CufResizeOutput){ (uint8_t) grid, (uint8_t) c, border[c] };
  }
}

static bool
needs_component (const Planner *planner, const CufResizePart *part, int component)
{
  for (int i = 0; i < part->n_outputs; i++) {
    if (planner->color.gain[output_component (planner, part->outputs[i])][component] != 0)
      return true;
  }
  return false;
}

static void
add_source (const CufFormat *format, CufResizePart *part, int first_grid, int n_grids)
{
  part->sources[part->n_sources++] = (CufResizeSource){
    .first_grid = (uint8_t) first_grid,
    .n_grids = (uint8_t) n_grids,
    .channels = (uint8_t) count_channels (format, first_grid, n_grids),
  };
}

/* A format's grids fall into at most two groups, each of one size and layout. This is where the
 * second starts. */
static int
first_group_size (const CufFormat *format)
{
  return format->n_grids == CUF_MAX_GRIDS ? 2
      : format->family == CUF_FAMILY_YUV  ? 1
                                          : format->n_grids;
}

/* Whether the two groups are alike too, and few enough to be filtered as one. */
static bool
is_uniform (const CufFormat *format)
{
  return format->n_grids == 1 || (format->n_grids == 3 && !format->sub_x);
}

static bool
needs_grids (const Planner *planner, const CufResizePart *part, int first, int end)
{
  const CufGridFormat *grids = planner->in->format->grids;

  for (const CufGridFormat *grid = grids + first; grid < grids + end; grid++) {
    for (int c = 0; c < grid->channels; c++) {
      if (needs_component (planner, part, grid->components[c]))
        return true;
    }
  }
  return false;
}

static void
add_sources (const Planner *planner, CufResizePart *part)
{
  const CufFormat *format = planner->in->format;
  const int split = first_group_size (format);
  const bool second = needs_grids (planner, part, split, format->n_grids),
             first = !second || needs_grids (planner, part, 0, split);

  if (first && second && is_uniform (format)) {
    add_source (format, part, 0, format->n_grids);
    return;
  }
  /* A plane of alpha that the output has no place for is left unread. */
  if (first)
    add_source (format, part, 0,
        format->family == CUF_FAMILY_YUV && !needs_grids (planner, part, 1, split) ? 1 : split);
  if (second)
    add_source (format, part, split, format->n_grids - split);
}

/* Lists the component that each level holds, and returns how many there are. */
static int
list_levels (const Planner *planner, const CufResizePart *part, int components[CUF_MAX_CHANNELS])
{
  int n_levels = 0;

  for (const CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
       source++) {
    const CufGridFormat *grids = &planner->in->format->grids[source->first_grid];

    for (int i = 0; i < source->channels; i++)
      components[n_levels++] = grids[i / grids->channels].components[i % grids->channels];
  }
  return n_levels;
}

static void
add_mix (const Planner *planner, CufResizePart *part, int out_depth)
{
  const int in_depth = planner->in->format->depth;
  int components[CUF_MAX_CHANNELS] = { 0 };
  const int n_levels = list_levels (planner, part, components);

  /* With the outputs in the order of the levels, a change of order needs no mix. */
  for (int level = 0; level < cuf_min (n_levels, part->n_outputs); level++) {
    for (int i = level; i < part->n_outputs; i++) {
      CufResizeOutput output = part->outputs[i];
      if (output_component (planner, output) == components[level]) {
        part->outputs[i] = part->outputs[level];
        part->outputs[level] = output;
      }
    }
  }

  part->direct = n_levels == part->n_outputs &&
      !cuf_resize_dithers (planner->params, planner->in, planner->out);
  part->packed_bytes = part->planar_bytes = out_depth == 8;
  for (int i = 0; i < part->n_outputs; i++) {
    const int component = output_component (planner, part->outputs[i]);
    const double offset = planner->color.offset[component];

    part->mix_offset[i] = (float) (offset + 0.5);
    for (int level = 0; level < n_levels; level++) {
      double gain = planner->color.gain[component][components[level]];
      part->mix[i][level] = (float) ldexp (gain, in_depth - CUF_LEVEL_BITS);
      part->direct &= offset == 0 && gain == (i == level ? ldexp (1, out_depth - in_depth) : 0);
    }
    part->packed_bytes &= part->outputs[i].channel == i;
    part->planar_bytes &= part->outputs[i].grid == part->first_grid + i;
  }
  part->packed_bytes &= part->direct;
  part->planar_bytes &= part->direct;
}

static CufScaling
make_scaling (const Planner *planner, const CufResizePart *part, int in_grid, CufAxis axis)
{
  const CufRect *content = &planner->params->content;
  const bool unscaled =
      content->width == planner->in->width && content->height == planner->in->height;
  CufScaling scaling = {
    .filter = planner->params->filter,
    .antialias = planner->params->antialias,
    .in_pixels = axis == CUF_X ? planner->in->width : planner->in->height,
    .out_pixels = axis == CUF_X ? content->width : content->height,
    .in = cuf_picture_sites (planner->in, in_grid, axis),
    .out = cuf_picture_sites (planner->out, part->first_grid, axis),
    .first = axis == CUF_X ? part->content.x : part->content.y,
    .count = axis == CUF_X ? part->content.width : part->content.height,
  };

  /* A smoothing filter leaves an unscaled picture alone, as passthrough does. */
  if (unscaled && scaling.in.spacing == scaling.out.spacing &&
      scaling.in.origin_halves == scaling.out.origin_halves)
    scaling.filter = CUF_FILTER_NEAREST;
  return scaling;
}

/* The most that an error of 1 in every level's code can move an output's. */
static double
mix_gain (const Planner *planner, const CufResizePart *part)
{
  double most = 0;

  for (int i = 0; i < part->n_outputs; i++) {
    const double *gains = planner->color.gain[output_component (planner, part->outputs[i])];
    most = fmax (most, fabs (gains[0]) + fabs (gains[1]) + fabs (gains[2]) + fabs (gains[3]));
  }
  return most;
}

static void
add_axes (const Planner *planner, CufResizeJob *job, int index)
{
  CufResizePart *part = &job->parts[index];

  for (int i = 0; i < part->n_sources; i++) {
    CufResizeSource *source = &part->sources[i];
    CufAxisFilter *filters = planner->filters->axes[index][i];
    const CufScaling across = make_scaling (planner, part, source->first_grid, CUF_X),
                     down = make_scaling (planner, part, source->first_grid, CUF_Y);

    filters[CUF_X] = cuf_resize_plan_axis (job, &across, &source->x);
    filters[CUF_Y] = cuf_resize_plan_axis (job, &down, &source->y);
  }
}

static bool
are_within_tolerance (
    const Planner *planner, const CufResizePart *part, CufWeightBounds x, CufWeightBounds y)
{
  const double middle_error = ldexp (0.5, -CUF_NARROW_MIDDLE_BITS),
               error = (y.error + middle_error + planner->input_error * y.gain) * x.gain +
      x.error * y.gain;

  return ldexp (error, planner->in->format->depth) * mix_gain (planner, part) <
      (part->direct ? max_error : max_converted_error) &&
      fmax (x.gain, y.gain) < max_narrow_gain;
}

/* Looking at every weight takes up to a millisecond, which a moving crop would pay on each frame.
 * So an estimate goes first, and the search ends at the first output that is too far off. */
static bool
narrow_suffices (const Planner *planner, const CufResizePart *part, const CufResizeSource *source,
    const CufAxisFilter filters[2])
{
  const CufAxisFilter *across = &filters[CUF_X], *down = &filters[CUF_Y];
  CufWeightBounds x = { .gain = 1 }, y = { .gain = 1 };

  if (cuf_max (source->x.taps, source->y.taps) > CUF_MOST_NARROW_TAPS)
    return false;
  if (are_within_tolerance (planner, part, cuf_resize_estimate_bounds (&source->x, across),
          cuf_resize_estimate_bounds (&source->y, down)))
    return true;
  for (int i = 0; i < cuf_max (across->count, down->count); i++) {
    cuf_resize_raise_bounds (&source->x, across, i, &x);
    cuf_resize_raise_bounds (&source->y, down, i, &y);
    if (!are_within_tolerance (planner, part, x, y))
      return false;
  }
  return true;
}

static void
plan_parts (const Planner *planner, CufResizeJob *job)
{
  const CufFormat *format = planner->out->format;
  const int split = is_uniform (format) ? format->n_grids : first_group_size (format);

  job->in_bits = cuf_picture_bits (planner->in);
  job->out_bits = cuf_picture_bits (planner->out);
  job->dithers = cuf_resize_dithers (planner->params, planner->in, planner->out);
  job->n_parts = split < format->n_grids ? 2 : 1;
  job->wide = job->in_bits.depth > CUF_NARROW_MAX_DEPTH;
  for (int i = 0; i < job->n_parts; i++) {
    CufResizePart *part = &job->parts[i];

    part->first_grid = (uint8_t) (i ? split : 0);
    part->n_grids = (uint8_t) (i ? format->n_grids - split : split);
    add_outputs (planner, part);
    add_sources (planner, part);
    add_mix (planner, part, job->out_bits.depth);
    add_axes (planner, job, i);
    for (int source = 0; source < part->n_sources && !job->wide; source++)
      job->wide = !narrow_suffices (
          planner, part, &part->sources[source], planner->filters->axes[i][source]);
  }
}

void
cuf_resize_plan_parts (CufResizeJob *job, CufResizeFilters *filters, const CufResizeParams *params,
    const CufPicture *in, const CufPicture *out)
{
  const bool dithers = cuf_resize_dithers (params, in, out);
  const int spare_bits = in->format->depth - (dithers ? DITHERED_DEPTH : CUF_NARROW_MAX_DEPTH);

  /* An output of 8 bits cannot show all of a deep input's, and fewer take faster kernels. */
  if (spare_bits > 0 && out->format->depth == 8 && in->headroom == 0) {
    CufFormat format = *in->format;
    CufPicture coarse = *in;
    CufResizeJob tried = *job;

    format.depth -= spare_bits;
    format.shift += spare_bits;
    coarse.format = &format;
    plan_parts (&(Planner){ params, &coarse, out, cuf_color_transform (&coarse, out), filters,
                    ldexp (1, -format.depth) },
        &tried);
    if (dithers || !tried.wide) {
      *job = tried;
      return;
    }
  }
  plan_parts (&(Planner){ params, in, out, cuf_color_transform (in, out), filters }, job);
}
