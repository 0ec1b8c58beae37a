/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tensor/tensor.h"

#include "common/color.h"
#include "kernels/shared/light/tables.h"
#include "kernels/shared/weigh/weigh.h"
#include "kernels/tensor/kernels.h"

/* The bytes of a strip's row from which it pays to give it a warp. */
enum {
  STEEP_SINGLE_BYTES = 200,
  STEEP_BATCH_BYTES = 400
};

typedef struct {
  CufOp op;
  CufTensorParams params;
  CufPicture colors; /* the format in whose codes a slot's channels are */
  CufTensorJob job;
  const CufCut *cuts;
  int n_cuts;
  CufBuffer slots; /* on the host */
  CufTable table;
} Tensor;

/* What all cuts of one image share. */
typedef struct {
  CufImage image; /* or its weighed copy */
  CufWeighing weighing;
  CufTensorSlot colors;
} Input;

CUF_DEFINE_KERNELS (CUF_TENSOR_KERNELS)

static int
count_channels (const CufTensorParams *params)
{
  return params->channels == CUF_CHANNELS_GRAY ? 1 : CUF_COLORS;
}

CufTensorShape
cuf_tensor_shape (const CufTensorParams *params, int n_slots)
{
  const int channels = count_channels (params);

  return params->interleaved
      ? (CufTensorShape){ params->type, { n_slots, params->height, params->width, channels } }
      : (CufTensorShape){ params->type, { n_slots, channels, params->height, params->width } };
}

static CufPicture
colors_of (CufChannels channels)
{
  static const char *const names[] = {
    [CUF_CHANNELS_RGB] = "RGB", [CUF_CHANNELS_BGR] = "BGR", [CUF_CHANNELS_GRAY] = "GRAY8"
  };

  /* Grey from RGB has BT.601's weights, as in OpenCV and Pillow. */
  return (CufPicture){
    .format = cuf_format_by_name (names[channels]), .kr = 0.299, .kb = 0.114, .full_range = true
  };
}

bool
cuf_tensor_plan (CufOp *op, const CufTensorParams *params, CufError *error)
{
  Tensor *self = (Tensor *) op;
  CufTensorJob *job = &self->job;
  const size_t table_bytes = params->max_slots * sizeof (CufTensorSlot);
  const int channels = count_channels (params), pixels = params->width * params->height;
  const uint32_t number_bytes = cuf_number_bytes (params->type);
  uint16_t border[CUF_MAX_CHANNELS];
  int tiles = 0;

  self->params = *params;
  self->colors = colors_of (params->channels);
  *job = (CufTensorJob){ .width = params->width,
    .height = params->height,
    .channels = channels,
    .pixel_bytes = number_bytes * (params->interleaved ? channels : 1),
    .channel_bytes = number_bytes * (params->interleaved ? 1 : pixels),
    .slot_bytes = number_bytes * channels * pixels,
    .type = params->type,
    .tiling = cuf_tiling_add (&tiles, cuf_div_up (params->width, CUF_TENSOR_TILE_WIDTH),
        cuf_div_up (params->height, CUF_TENSOR_TILE_HEIGHT)) };

  cuf_color_samples (&self->colors, 0, params->border_color, border);

  const CufColorTransform from_rgb = cuf_color_from_rgb (&self->colors);
  for (int c = 0; c < job->channels; c++) {
    job->border[c] = border[c];
    for (int j = 0; j < CUF_COLORS; j++)
      job->from_rgb[c][j] = (float) from_rgb.gain[self->colors.format->grids[0].components[c]][j];
    if (params->type != CUF_UINT8) {
      job->scales[c] = (float) (1 / (255 * params->std[c]));
      job->shifts[c] = (float) (-params->mean[c] / params->std[c]);
    }
  }
  return cuf_buffer_reserve (&self->slots, &(CufStream){ 0 }, table_bytes, error) &&
      cuf_table_reserve (&self->table, &op->stream, table_bytes, error);
}

void
cuf_tensor_set_cuts (CufOp *op, const CufCut *cuts, int n_cuts, int n_slots)
{
  Tensor *self = (Tensor *) op;

  self->cuts = cuts;
  self->n_cuts = n_cuts;
  self->job.n_slots = n_slots;
}

/* A fraction with 32 fractional bits, rounded up. The centres' denominators are at most 2^16, and
 * the roundings add less than 2^-17 to any, so the nearest sample is found exactly. */
static int64_t
fixed_point (int numerator, int denominator)
{
  const int64_t scaled = numerator * ((int64_t) 1 << 32);

  return scaled / denominator + (scaled % denominator > 0);
}

static CufTensorAxis
plan_axis (const CufTensorParams *params, CufSites sites, int in_pixels, int out_pixels)
{
  const int unit = out_pixels * sites.spacing; /* in_pixels / unit samples for each output */
  const bool stretched = params->antialias && in_pixels > unit;
  const int radius = params->filter == CUF_FILTER_CATROM ? 2 : 1;
  CufTensorAxis axis = {
    .origin = fixed_point (in_pixels - (sites.origin_halves + 1) * out_pixels, 2 * unit),
    .stride = fixed_point (in_pixels, unit),
    .reach = fixed_point (1, 2),
    .last_sample = sites.count - 1,
  };

  if (params->filter != CUF_FILTER_NEAREST) {
    axis.reach = radius * (stretched ? axis.stride : fixed_point (1, 1));
    axis.slope = stretched ? (float) unit / (float) in_pixels : 1;
  }
  return axis;
}

/* A power of two, so that simple weights stay exact. It is negative because 16 bits then hold one
 * twice as large, and the sign cancels in the mean. A long filter gets less, so that its sums of
 * bytes fit 32 bits. */
static float
full_weight (const CufTensorAxis *axis)
{
  float weight = INT16_MIN;

  while (axis->slope > 0 && -weight > 0x1p22F * axis->slope)
    weight /= 2;
  return weight;
}

/* False for a grid that holds none of the components that the slot is made from. */
static bool
plan_source (const Tensor *self, const CufImage *image, int grid, const CufTensorSlot *slot,
    CufTensorSource *source)
{
  const CufPicture *picture = &image->picture;
  const CufGridFormat *layout = &picture->format->grids[grid];
  const CufBits bits = cuf_picture_bits (picture);
  const uint32_t sample_mask = cuf_bits_max (bits) << bits.shift;
  bool needed = false;

  *source = (CufTensorSource){ cuf_image_grid (image, grid),
    plan_axis (&self->params, cuf_picture_sites (picture, grid, CUF_X), picture->width,
        slot->content.width),
    plan_axis (&self->params, cuf_picture_sites (picture, grid, CUF_Y), picture->height,
        slot->content.height),
    .places = { -1, -1, -1 } };
  source->data_mask = source->grid.sample_bytes == 1 ? UINT32_MAX : sample_mask << 16 | sample_mask;
  source->full_weight = full_weight (&source->y);

  for (int channel = 0; channel < layout->channels; channel++) {
    const int component = layout->components[channel];

    for (int c = 0; component < CUF_COLORS && c < CUF_COLORS; c++) {
      if (slot->gains[c][component] != 0) {
        source->places[component] = channel * layout->channel_step;
        needed = true;
      }
    }
  }
  return needed;
}

static bool
plan_colors (Tensor *self, const CufPicture *picture, CufTensorSlot *slot, CufError *error)
{
  const CufFormat *format = picture->format;
  const CufPicture lowered = cuf_picture_with_depth (picture, self->params.bit_depth);
  const CufLightChange change =
      cuf_picture_light_change (picture, &self->colors, self->params.color);
  const bool changes = cuf_light_changes (change);
  const CufColorTransform transform =
      changes ? cuf_color_to_rgb (&lowered) : cuf_color_transform (&lowered, &self->colors);

  memset (slot, 0, offsetof (CufTensorSlot, sources));
  for (int c = 0; c < (changes ? CUF_COLORS : self->job.channels); c++) {
    const int component = changes ? c : self->colors.format->grids[0].components[c];

    /* Samples are filtered as they are stored, so the gains undo their shift. */
    for (int j = 0; j < CUF_COLORS; j++) {
      slot->gains[c][j] = (float) (transform.gain[component][j] / (1 << format->shift));
      slot->converts |= slot->gains[c][j] != (j == c ? 1.0F : 0.0F);
    }
    slot->offsets[c] = (float) transform.offset[component];
    slot->converts |= slot->offsets[c] != 0;
  }
  slot->keeps_fractions = self->params.type != CUF_UINT8 &&
      cuf_picture_data_depth (picture, self->params.bit_depth) > 8;
  slot->converts |= slot->keeps_fractions;
  slot->light = changes ? cuf_light_tables_get (&self->op, change, NULL, error) : NULL;
  return !changes || slot->light;
}

static bool
plan_input (Tensor *self, const CufRun *images, int index, Input *input, CufError *error)
{
  const CufImage *image = &images->in[index];
  CufPicture seen = image->picture;

  input->image = *image;
  input->weighing = (CufWeighing){ 0 };
  if (!plan_colors (self, &seen, &input->colors, error))
    return false;
  if (!self->params.weighs_alpha || !seen.format->has_alpha)
    return true;

  /* The border colour goes through the same change as the picture, if there is one. */
  seen.light = input->colors.light ? seen.light : self->colors.light;
  const CufWeighPlan plan = cuf_weigh_plan (&seen, &self->colors, self->params.border_color);
  input->weighing = cuf_weigh_in_kernel (&self->op, &plan, &(CufRun){ image, 1 });
  return input->weighing.alpha_bits || cuf_is_known_opaque (&self->op, image) ||
      cuf_weigh_image (&self->op, &plan, index, image, &input->image, error);
}

static void
plan_slot (const Tensor *self, const CufCut *cut, const Input *input, CufTensorSlot *slot)
{
  const CufImage image = cuf_image_crop (&input->image, cut->source);

  memcpy (slot, &input->colors, offsetof (CufTensorSlot, sources));
  slot->turn = cut->turn;
  slot->content =
      cuf_turn_rect (cuf_turn_inverse (cut->turn), cut->content, self->job.width, self->job.height);
  for (int grid = 0; grid < image.picture.format->n_grids && slot->n_sources < CUF_COLORS; grid++)
    slot->n_sources += plan_source (self, &image, grid, slot, &slot->sources[slot->n_sources]);
  slot->sources[0].weighing = input->weighing;
}

static size_t
entry_bytes (const CufRun *images)
{
  int most_grids = 0;

  for (int i = 0; i < images->n_in; i++)
    most_grids = cuf_max (most_grids, images->in[i].picture.format->n_grids);
  return offsetof (CufTensorSlot, sources) +
      cuf_min (most_grids, CUF_COLORS) * sizeof (CufTensorSource);
}

/* Whether a strip's row is long, on average, and has many rows to filter. */
static bool
is_steep (const Tensor *self, const CufRun *images)
{
  int64_t bytes = 0;

  for (int i = 0; i < self->n_cuts; i++) {
    const CufCut *cut = &self->cuts[i];

    bytes += CUF_TENSOR_TILE_WIDTH * cut->source.width *
        cuf_image_grid (&images->in[cut->image], 0).step /
        cuf_max (cut->turn.transpose ? cut->content.height : cut->content.width, 1);
  }
  return self->params.antialias && self->params.filter != CUF_FILTER_NEAREST &&
      bytes >
      (self->job.n_slots == 1 ? STEEP_SINGLE_BYTES : STEEP_BATCH_BYTES) * (int64_t) self->n_cuts;
}

static bool
launch (Tensor *self, const CufRun *images, CufError *error)
{
  const CufTensorJob *job = &self->job;
  const bool steep = is_steep (self, images);
  const int linear = steep ? KERNEL_tensor_steep_linear
      : job->n_slots == 1  ? KERNEL_tensor_one_linear
                           : KERNEL_tensor_linear;

  return cuf_op_launch (&self->op, linear + (self->params.filter == CUF_FILTER_CATROM), job,
      job->n_slots * job->tiling.end_block * (steep ? CUF_TENSOR_STEEP_BLOCKS : 1), 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Tensor *self = (Tensor *) op;
  CufTensorJob *job = &self->job;
  uint8_t *slots = job->n_slots == 1 ? (uint8_t *) &job->only : self->slots.data;
  const size_t entry = entry_bytes (images), table_bytes = job->n_slots * entry;
  Input input;

  if (!cuf_light_tables_release (op, error))
    return false;
  memset (slots, 0, table_bytes);
  for (int i = 0; i < self->n_cuts; i++) {
    const CufCut *cut = &self->cuts[i];

    if ((i == 0 || cut->image != cut[-1].image) &&
        !plan_input (self, images, cut->image, &input, error))
      return false;
    plan_slot (self, cut, &input, (CufTensorSlot *) (slots + i * entry));
  }
  if (job->n_slots > 1 && !cuf_table_write (&self->table, &op->stream, slots, table_bytes, error))
    return false;

  job->data = images->tensor;
  job->table = job->n_slots > 1 ? self->table.buffer.data : NULL;
  job->entry_bytes = (uint32_t) entry;
  return launch (self, images, error);
}

static void
clear (CufOp *op)
{
  Tensor *self = (Tensor *) op;

  cuf_buffer_clear (&self->slots, &(CufStream){ 0 });
  cuf_table_clear (&self->table, &op->stream);
}

CUF_DEFINE_OP (tensor, Tensor, .run = run, .clear = clear);
