/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/parts.h"

#include <math.h>

#include "common/color.h"
#include "kernels/resize/weights.h"

/* How far a sum may be from the definition before it is rounded, in output codes. */
static const double max_error = 0.98, max_converted_error = 1.9;
/* Beyond this gain in one direction, 16-bit intermediates could overflow. */
static const double max_narrow_gain = 1.9;

typedef struct {
  const CufResizeParams *params;
  const CufPicture *in, *out;
  CufColorTransform color;
  CufResizeTables *tables;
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
  const int code_bits = CUF_MIX_BITS - out_depth;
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

    part->mix_offset[i] = llrint (ldexp (offset + 0.5, code_bits));
    for (int level = 0; level < n_levels; level++) {
      double gain = planner->color.gain[component][components[level]];
      part->mix[i][level] = (int32_t) lrint (ldexp (gain, code_bits + in_depth - CUF_LEVEL_BITS));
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

/* Adds every weight. Clears `*narrow_suffices` if narrow weights would be too coarse. */
static bool
add_weights (const Planner *planner, CufResizeJob *job, bool *narrow_suffices)
{
  const int bits = job->wide ? CUF_WIDE_WEIGHT_BITS : CUF_NARROW_WEIGHT_BITS;
  const double middle_error = ldexp (0.5, -CUF_NARROW_MIDDLE_BITS);

  planner->tables->size = 0;
  for (CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    for (CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
         source++) {
      const CufScaling across = make_scaling (planner, part, source->first_grid, CUF_X);
      const CufScaling down = make_scaling (planner, part, source->first_grid, CUF_Y);
      CufWeightBounds x, y;

      if (!cuf_resize_add_weights (planner->tables, &across, bits, &source->x, &x) ||
          !cuf_resize_add_weights (planner->tables, &down, bits, &source->y, &y))
        return false;

      double error = (y.error + middle_error) * x.gain + x.error * y.gain;
      double codes = ldexp (error, job->in_bits.depth) * mix_gain (planner, part);
      *narrow_suffices &= codes < (part->direct ? max_error : max_converted_error) &&
          fmax (x.gain, y.gain) < max_narrow_gain;
    }
  }
  return true;
}

/* Where the input's white lies far below its largest code, the mix's gains would overflow. So the
 * output then counts as that much deeper, with the same white. */
static CufBits
find_out_bits (const Planner *planner)
{
  const int deeper = cuf_max (planner->in->headroom - planner->out->headroom, 0);
  CufBits bits = cuf_picture_bits (planner->out);

  bits.depth += deeper;
  bits.headroom += deeper;
  return bits;
}

bool
cuf_resize_plan_parts (CufResizeJob *job, CufResizeTables *tables, const CufResizeParams *params,
    const CufPicture *in, const CufPicture *out)
{
  const Planner planner = { params, in, out, cuf_color_transform (in, out), tables };
  const int n_grids = out->format->n_grids,
            split = is_uniform (out->format) ? n_grids : first_group_size (out->format);
  bool narrow_suffices = true;

  job->in_bits = cuf_picture_bits (in);
  job->out_bits = find_out_bits (&planner);
  job->dithers = cuf_resize_dithers (params, in, out);
  job->n_parts = split < n_grids ? 2 : 1;
  for (int i = 0; i < job->n_parts; i++) {
    CufResizePart *part = &job->parts[i];

    part->first_grid = (uint8_t) (i ? split : 0);
    part->n_grids = (uint8_t) (i ? n_grids - split : split);
    add_outputs (&planner, part);
    add_sources (&planner, part);
    add_mix (&planner, part, job->out_bits.depth);
  }

  job->wide = job->in_bits.depth > CUF_NARROW_MAX_DEPTH;
  if (!add_weights (&planner, job, &narrow_suffices))
    return false;
  if (job->wide || narrow_suffices)
    return true;
  job->wide = true;
  return add_weights (&planner, job, &narrow_suffices);
}
